// pass/stub/near_hooks.c: the fast paths of a full body's hooks, linked into each binary.
//
// Most accesses repeat one that their thread has just made. A direct call settles those here, by
// one look in __conzz_thread.recent, which stays in the processor's cache where shadow memory would
// not. Every way out is a tail call, so that no register is saved.
#include "common/format/abi.h"

#include <stdbool.h>

// Weak, because build tools that learn link lines from the compiler may name the archive again.
#define NEAR __attribute__((weak, visibility("hidden")))
#define INLINE static inline __attribute__((always_inline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)

enum {
    // A key is the epoch, plus 8 times the address, plus the kind of a sized hook (0 to 7) or the
    // size and direction of a range, shifted past every address.
    RANGE_SHIFT = 50,
    LONGEST_RANGE = 4095,
    KIND_SPACING = 0x1238, // Each kind's slots start this far after the last one's.
};

// Whether the runtime need not hear of an access. If it must, that is the last time in this epoch.
INLINE bool is_settled(uint32_t position, uintptr_t place, uint64_t key) {
    bool only_checks =
        (int32_t)position < (int32_t)(ABI_FULL_BODY | ABI_ARMED); // Full, and not armed.
    // A function that cannot have two bodies calls its hooks in every run, without ABI_FULL_BODY.
    if (!LIKELY(only_checks))
        return !(position & ABI_ARMED);
    uint64_t *slot =
        (uint64_t *)((char *)__conzz_thread.recent + (place & __conzz_thread.recent_mask));
    key += __conzz_thread.epoch;
    if (LIKELY(*slot == key))
        return true;
    *slot = key;
    return false;
}

// The elements of an array get neighbouring slots.
#define SIZED_HOOK(name, size, kind)                                                               \
    NEAR void __conzz_near_##name##size(const void *address, uint32_t position) {                  \
        uintptr_t at = (uintptr_t)address;                                                         \
        if (!is_settled(position, at * (8 / (size)) + (kind)*KIND_SPACING, at * 8 + (kind)))       \
            __conzz_##name##size(address, position);                                               \
    }

#define HOOKS(name, is_write)                                                                      \
    NEAR void __conzz_near_##name(const void *address, uint32_t position, size_t size) {           \
        uintptr_t at = (uintptr_t)address, shape = size * 2 + (is_write);                          \
        if (size > LONGEST_RANGE ||                                                                \
            !is_settled(position, at * 8 + (at >> 9) + shape * KIND_SPACING,                       \
                        at * 8 + (shape << RANGE_SHIFT) + (1ULL << 63)))                           \
            __conzz_##name(address, position, size);                                               \
    }                                                                                              \
    SIZED_HOOK(name, 1, (is_write))                                                                \
    SIZED_HOOK(name, 2, (is_write) + 2)                                                            \
    SIZED_HOOK(name, 4, (is_write) + 4)                                                            \
    SIZED_HOOK(name, 8, (is_write) + 6)

HOOKS(read, false)
HOOKS(write, true)

NEAR void __conzz_near_boundary(const void *callee, uint32_t position) {
    if (!LIKELY(__conzz_thread.skips_boundaries))
        __conzz_boundary(callee, position);
}
