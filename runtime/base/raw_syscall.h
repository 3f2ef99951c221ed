// runtime/base/raw_syscall.h: system calls that pass no interposer and leave errno alone.
#pragma once

#include <sys/syscall.h>

#include "runtime/arch/system_call.h"
#include "runtime/base/shortcut.h"

// Returns the result, or -errno.
static inline long raw_syscall(long number, long a, long b, long c, long d, long e, long f) {
    return shortcut_is_in_place() ? shortcut.system_call(number, a, b, c, d, e, f)
                                  : arch_system_call(number, a, b, c, d, e, f);
}

#define RAW_SYSCALL_PADDED(number, a, b, c, d, e, f, ...)                                          \
    raw_syscall(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

// Takes up to six integer or pointer arguments.
#define RAW_SYSCALL(...) RAW_SYSCALL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
