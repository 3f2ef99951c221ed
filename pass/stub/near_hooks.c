// pass/stub/near_hooks.c: the fast paths of a full body's hooks, linked into each binary.
//
// Nineteen accesses in twenty repeat what their segment has done before. A direct call settles
// those here for much less than the indirect call into the runtime would cost by itself. Every way
// out is a tail call, so that no register is saved.
#include "common/shadow_cell.h"

// Weak, because build tools that learn link lines from the compiler may name the archive again.
#define NEAR __attribute__((weak, visibility("hidden")))
#define INLINE static inline __attribute__((always_inline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)

enum { WORD = 8, LONGEST_FAST_ACCESS = 1024 };

INLINE uint32_t byte_bits(size_t size, unsigned offset) { return ((1U << size) - 1) << offset; }

INLINE const uint64_t *cells_to_check(const void *address, uint32_t position) {
    bool only_checks =
        (int32_t)position < (int32_t)(ABI_FULL_BODY | ABI_ARMED); // Full, and not armed.
    if (LIKELY(only_checks) && LIKELY(__conzz_thread.shadow != NULL))
        return shadow_cells_in(__conzz_thread.shadow, (uintptr_t)address);
    return NULL;
}

INLINE bool has_range(const void *address, uint32_t position, size_t size, bool is_write) {
    const uint64_t *cells = cells_to_check(address, position);
    uintptr_t start = (uintptr_t)address;
    if (cells == NULL || size > LONGEST_FAST_ACCESS ||
        (start ^ (start + size)) >> SHADOW_CHUNK_SHIFT)
        return false;
    uint32_t bytes = (uint8_t)(UINT8_MAX << start % WORD);
    for (size += start % WORD; size > WORD; size -= WORD, cells += 2, bytes = UINT8_MAX)
        if (!shadow_has(cells, bytes, is_write))
            return false;
    return shadow_has(cells, bytes & byte_bits(size, 0), is_write);
}

INLINE bool has_within_word(const void *address, uint32_t position, size_t size, bool is_write) {
    const uint64_t *cells = cells_to_check(address, position);
    unsigned offset = size == WORD ? 0 : (uintptr_t)address % WORD;
    return LIKELY(cells != NULL) && LIKELY(shadow_has(cells, byte_bits(size, offset), is_write));
}

// A function that cannot have two bodies calls its hooks in every run, without ABI_FULL_BODY.
INLINE bool is_wanted(uint32_t position) { return position & (ABI_FULL_BODY | ABI_ARMED); }

#define SIZED_HOOK(kind, is_write, size)                                                           \
    NEAR void __conzz_near_##kind##size(const void *address, uint32_t position) {                  \
        if (!LIKELY((uintptr_t)address % (size) == 0))                                             \
            __conzz_near_##kind(address, position, size);                                          \
        else if (!has_within_word(address, position, size, is_write) && is_wanted(position))       \
            __conzz_##kind##size(address, position);                                               \
    }

#define HOOKS(kind, is_write)                                                                      \
    NEAR __attribute__((noinline)) void __conzz_near_##kind(const void *address,                   \
                                                            uint32_t position, size_t size) {      \
        if (!LIKELY(has_range(address, position, size, is_write)) && is_wanted(position))          \
            __conzz_##kind(address, position, size);                                               \
    }                                                                                              \
    SIZED_HOOK(kind, is_write, 1)                                                                  \
    SIZED_HOOK(kind, is_write, 2)                                                                  \
    SIZED_HOOK(kind, is_write, 4)                                                                  \
    SIZED_HOOK(kind, is_write, 8)

HOOKS(read, false)
HOOKS(write, true)

NEAR void __conzz_near_boundary(const void *callee, uint32_t position) {
    if (!LIKELY(__conzz_thread.skips_boundaries))
        __conzz_boundary(callee, position);
}
