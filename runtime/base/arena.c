#include "runtime/base/arena.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

#include "runtime/base/raw_syscall.h"
#include "runtime/process.h"

enum { SMALLEST_SHIFT = 4, SIZE_CLASSES = 48, FRESH_PAGES_SIZE = 1 << 16 };

#define HUGE_PAGE_BYTES ((uintptr_t)2 << 20)
#define SMALL_REGION_BYTES (HUGE_PAGE_BYTES / 8) // Faults on this much cost as much as a huge page.

bool run_is_large;

static struct region arena;
static void *recycled[SIZE_CLASSES];

struct region region_reserve_near(uintptr_t hint, size_t size) {
    for (; size >= (1U << 24); size /= 2) {
        long base = RAW_SYSCALL(SYS_mmap, hint, size, PROT_READ | PROT_WRITE,
                                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (base < 0)
            continue;
        // A small test would spend its whole run clearing one huge page.
        RAW_SYSCALL(SYS_madvise, base, size, MADV_NOHUGEPAGE);
        RAW_SYSCALL(SYS_madvise, base, size, MADV_DONTDUMP);
        return (struct region){.base = (uintptr_t)base, .size = size};
    }
    return (struct region){0};
}

void *region_take(struct region *region, size_t size, size_t alignment) {
    uintptr_t start = (region->base + region->used + alignment - 1) & ~(alignment - 1);
    size_t offset = start - region->base;
    if (offset > region->size || size > region->size - offset)
        return NULL;
    region->used = offset + size;
    return (void *)start;
}

void region_use_huge_pages(struct region *region, bool may_skip) {
    if (!run_is_large || region->has_huge_pages || region->used < SMALL_REGION_BYTES)
        return;
    region->has_huge_pages = true;
    if (may_skip)
        region_take(region, 0, HUGE_PAGE_BYTES);
    uintptr_t start = (region->base + region->used) & ~(PAGE_BYTES - 1);
    RAW_SYSCALL(SYS_madvise, start, region->base + region->size - start, MADV_HUGEPAGE);
}

void region_use_small_pages(void *start, size_t size) {
    RAW_SYSCALL(SYS_madvise, (uintptr_t)start & ~(PAGE_BYTES - 1), size, MADV_NOHUGEPAGE);
}

void memory_clear(void *start, size_t size) {
    uintptr_t from = (uintptr_t)start;
    uintptr_t pages = (from + PAGE_BYTES - 1) & ~(PAGE_BYTES - 1);
    uintptr_t pages_end = (from + size) & ~(PAGE_BYTES - 1);
    if (size < (run_is_large ? HUGE_PAGE_BYTES : FRESH_PAGES_SIZE) ||
        RAW_SYSCALL(SYS_madvise, pages, pages_end - pages, MADV_DONTNEED) != 0) {
        memset(start, 0, size);
        return;
    }
    memset(start, 0, pages - from);
    memset((void *)pages_end, 0, from + size - pages_end);
}

void arena_init(void) { arena = region_reserve(1ULL << 39); }

static void *take(size_t size, size_t alignment) {
    region_use_huge_pages(&arena, true);
    void *block = region_take(&arena, size, alignment);
    if (!block)
        process_refuse("the runtime ran out of address space\n"
                       "  raise the limit of `ulimit -v`, or fuzz a smaller test");
    return block;
}

void *arena_reserve(size_t size) { return take(size, PAGE_BYTES); }

void *arena_keep(size_t size) {
    char *block = take(size, 16);
    if (size <= PAGE_BYTES) {
        memory_touch(block);
        memory_touch(block + size - 1);
    }
    return block;
}

static unsigned size_class(size_t size) {
    return size <= (1U << SMALLEST_SHIFT) ? SMALLEST_SHIFT
                                          : 64U - (unsigned)__builtin_clzl(size - 1);
}

void *arena_allocate(size_t size) {
    unsigned shift = size_class(size);
    void **block = recycled[shift];
    if (!block)
        return arena_keep((size_t)1 << shift);
    recycled[shift] = *block;
    *block = NULL;
    return block;
}

void arena_recycle(void *block, size_t size) {
    if (!block)
        return;
    unsigned shift = size_class(size);
    memory_clear(block, size);
    *(void **)block = recycled[shift];
    recycled[shift] = block;
}

void *arena_grow(void *items, size_t item_size, unsigned *capacity, unsigned needed) {
    if (needed <= *capacity)
        return items;
    unsigned larger = *capacity ? *capacity : 4;
    while (larger < needed)
        larger *= 2;
    void *moved = arena_allocate(larger * item_size);
    if (items)
        memcpy(moved, items, *capacity * item_size);
    arena_recycle(items, *capacity * item_size);
    *capacity = larger;
    return moved;
}
