// runtime/base/raw_syscall.h: system calls that pass no interposer and leave errno alone.
#pragma once

#include <sys/syscall.h>

#include "runtime/shortcut/in_place/in_place.h"

// Returns the result, or -errno.
static inline long raw_syscall(long number, long a, long b, long c, long d, long e, long f) {
    if (in_place_is_active)
        return in_place_system_call(number, a, b, c, d, e, f);
    register long r10 __asm__("r10") = d;
    register long r8 __asm__("r8") = e;
    register long r9 __asm__("r9") = f;
    long result = 0;
    __asm__ volatile("syscall"
                     : "=a"(result)
                     : "a"(number), "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return result;
}

#define RAW_SYSCALL_PADDED(number, a, b, c, d, e, f, ...)                                          \
    raw_syscall(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

// Takes up to six integer or pointer arguments.
#define RAW_SYSCALL(...) RAW_SYSCALL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
