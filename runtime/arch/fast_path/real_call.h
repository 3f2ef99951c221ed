// runtime/arch/fast_path/real_call.h: the way to the kernel while system calls are trapped.
#pragma once

#include <sys/syscall.h>

// Returns the result, or -errno.
long real_call(long number, long a, long b, long c, long d, long e, long f);

#define REAL_CALL_PADDED(number, a, b, c, d, e, f, ...)                                            \
    real_call(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
#define REAL_CALL(...) REAL_CALL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)

// The bounds of the only code whose system calls are not trapped, and a signal handler's way out.
extern const char real_calls_start[], real_calls_end[];
void real_signal_return(void);
