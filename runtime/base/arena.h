// runtime/base/arena.h: the runtime's own memory, apart from the program's heap.
//
// Callers hold the turn. A run is short, so memory is reused only through arena_recycle().
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PAGE_BYTES ((uintptr_t)4096)

// For a large static array. The linker puts these last, so that the small variables share the few
// pages that a run has to copy or restore.
#define SPARSE __attribute__((section(".bss.sparse")))

// Address space that is handed out from its start. All regions are reserved before the first run,
// so that what a run observes never moves the program's own mappings.
struct region {
    uintptr_t base;
    size_t size, used;
    bool has_huge_pages;
};

// Set once the run has done enough work for huge pages to pay. It does not depend on PLAN_CHECK.
extern bool run_is_large;

// Settles for less, down to nothing, where address space is limited. `hint` may be 0.
struct region region_reserve_near(uintptr_t hint, size_t size);

static inline struct region region_reserve(size_t size) { return region_reserve_near(0, size); }

// Zeroed memory, or NULL when the region is used up. `alignment` is a power of two.
void *region_take(struct region *region, size_t size, size_t alignment);

// In a large run, lets what the region hands out from now on lie in huge pages, which cost a small
// part of the page faults that they replace. They start at once if `may_skip`, and otherwise at the
// next multiple of their size, so that no address changes.
void region_use_huge_pages(struct region *region, bool may_skip);

// Takes that back for a stretch that may well stay sparse.
void region_use_small_pages(void *start, size_t size);

static inline bool region_holds(const struct region *region, uintptr_t address) {
    return address - region->base < region->used;
}

// Writes to memory that holds zero. A fresh page that is first read and then written faults twice.
static inline void memory_touch(void *zero) { *(volatile char *)zero = 0; }

// Zeroes memory of a region, giving large stretches back to the kernel.
void memory_clear(void *start, size_t size);

// Reserves the arena. Called once, before the fork server starts.
void arena_init(void);

// Zeroed address space that costs nothing until it is touched. Ends the run if there is none.
void *arena_reserve(size_t size);

// Zeroed, aligned to 16, and never taken back.
void *arena_keep(size_t size);

// Likewise, but arena_recycle() may take it back.
void *arena_allocate(size_t size);

// Takes back a block of the size that it was allocated with.
void arena_recycle(void *block, size_t size);

// Returns `items` with room for `needed` of them; the added room is zeroed.
void *arena_grow(void *items, size_t item_size, unsigned *capacity, unsigned needed);
