#include "runtime/memory/arena.h"

#include <string.h>

#include "runtime/arch/address.h"
#include "runtime/log/check.h"
#include "runtime/memory/budget.h"
#include "runtime/memory/region.h"

enum { SMALLEST_SHIFT = 4, SIZE_CLASSES = 48 };

static struct {
    struct region region;
    void *recycled[SIZE_CLASSES];
} arena;

void arena_init(void) { region_reserve(&arena.region, 0, 1ULL << 39); }

static void *take(size_t size, size_t alignment) {
    region_use_huge_pages(&arena.region, SIZE_MAX, true);
    void *block = region_take(&arena.region, size, alignment);
    if (!block)
        budget_stop_for_room();
    return block;
}

void *arena_reserve(size_t size) { return take(size, PAGE_BYTES); }

void *arena_keep(size_t size) {
    budget_expect(size);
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
    void **block = arena.recycled[shift];
    if (!block)
        return arena_keep((size_t)1 << shift);
    arena.recycled[shift] = *block;
    *block = NULL;
    return block;
}

void arena_recycle(void *block, size_t size) {
    if (!block)
        return;
    CHECK_COSTLY(region_holds(&arena.region, (uintptr_t)block) &&
                 block != arena.recycled[size_class(size)]);
    unsigned shift = size_class(size);
    memory_clear(block, size);
    *(void **)block = arena.recycled[shift];
    arena.recycled[shift] = block;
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
