// runtime/base/compiler.h: hints and attributes.
#pragma once

#define EXPORT __attribute__((visibility("default")))
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define OUT_OF_LINE __attribute__((noinline)) // Keeps a rarer path out of a hot caller.
#define FLATTENED __attribute__((flatten))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

// For a large static array. The linker puts these last, so that the small variables share the few
// pages that a run has to copy or restore.
#define SPARSE __attribute__((section(".bss.sparse")))
