#include "runtime/observers/races/shadow_map.h"

#include <string.h>

#include "runtime/base/compiler.h"
#include "runtime/memory/arena.h"
#include "runtime/memory/region.h"

enum { FIRST_SLOTS = 32, SLOTS_PER_LEAF = 4 };

#define PAGE_CELL_BYTES (PAGE_BYTES / WORD_BYTES * sizeof(struct word_cells))

static uintptr_t one_empty_slot[3];
struct shadow_index *shadow_index = (struct shadow_index *)one_empty_slot;

static struct {
    size_t leaf_count;
    void **spare_pages; // Each begins with a link to the next, and holds stale cells.
} map;

static void grow_index(void) {
    const struct shadow_index *old = shadow_index;
    size_t count = old->mask ? 2 * (old->mask + 1) : FIRST_SLOTS;
    struct shadow_index *index = arena_keep(sizeof *index + count * sizeof *index->slots);
    index->mask = count - 1;
    for (const struct shadow_slot *slot = old->slots; slot <= old->slots + old->mask; slot++)
        if (slot->last_byte)
            *shadow_map_probe(index, slot->last_byte) = *slot;
    __atomic_store_n(&shadow_index, index, __ATOMIC_RELEASE);
}

static OUT_OF_LINE struct shadow_leaf *add_leaf(uintptr_t address) {
    if (++map.leaf_count * SLOTS_PER_LEAF > shadow_index->mask)
        grow_index();
    struct shadow_slot *slot = shadow_map_probe(shadow_index, address);
    slot->last_byte = address | (SHADOW_LEAF_BYTES - 1);
    return slot->leaf = arena_keep(sizeof *slot->leaf);
}

static OUT_OF_LINE struct word_cells *take_page(size_t first_word) {
    void **spare = map.spare_pages;
    if (spare) {
        map.spare_pages = *spare;
        return memset(spare, 0, PAGE_CELL_BYTES);
    }
    struct word_cells *page = arena_keep(PAGE_CELL_BYTES);
    memory_touch(page + first_word);
    return page;
}

struct word_cells *shadow_map_make(uintptr_t address) {
    struct shadow_leaf *leaf = shadow_map_probe(shadow_index, address)->leaf;
    if (UNLIKELY(!leaf))
        leaf = add_leaf(address);
    struct word_cells **page = &leaf->pages[address / PAGE_BYTES % SHADOW_LEAF_PAGES];
    size_t word = address % PAGE_BYTES / WORD_BYTES;
    if (UNLIKELY(!*page))
        *page = take_page(word);
    return *page + word;
}

uintptr_t shadow_map_next_page(uintptr_t page, uintptr_t end) {
    while (page < end && !shadow_map_find(page))
        page += shadow_map_probe(shadow_index, page)->leaf
                    ? PAGE_BYTES
                    : SHADOW_LEAF_BYTES - page % SHADOW_LEAF_BYTES;
    return page < end ? page : end;
}

void shadow_map_visit(void (*visit)(uintptr_t page, struct word_cells *words)) {
    for (uintptr_t at = 0; at <= shadow_index->mask; at++) {
        const struct shadow_slot *slot = &shadow_index->slots[at];
        for (size_t i = 0; slot->leaf && i < SHADOW_LEAF_PAGES; i++)
            if (slot->leaf->pages[i])
                visit(slot->last_byte + 1 - SHADOW_LEAF_BYTES + i * PAGE_BYTES,
                      slot->leaf->pages[i]);
    }
}

static void clear_in_page(struct word_cells **page, uintptr_t start, uintptr_t end) {
    if (end - start < PAGE_BYTES) {
        memset(*page + start % PAGE_BYTES / WORD_BYTES, 0,
               (end - start) / WORD_BYTES * sizeof **page);
        return;
    }
    void **spare = (void **)*page;
    *page = NULL;
    *spare = map.spare_pages;
    map.spare_pages = spare;
}

static void clear_in_leaf(const struct shadow_slot *slot, uintptr_t start, uintptr_t end) {
    if (!slot->leaf)
        return;
    uintptr_t first_byte = slot->last_byte - (SHADOW_LEAF_BYTES - 1);
    start = start > first_byte ? start : first_byte;
    end = end <= slot->last_byte ? end : slot->last_byte + 1;
    while (start < end) {
        uintptr_t left = PAGE_BYTES - start % PAGE_BYTES;
        uintptr_t stop = left < end - start ? start + left : end;
        struct word_cells **page = &slot->leaf->pages[start / PAGE_BYTES % SHADOW_LEAF_PAGES];
        if (*page)
            clear_in_page(page, start, stop);
        start = stop;
    }
}

void shadow_map_clear(uintptr_t start, uintptr_t end) {
    if (start >= end)
        return;
    uintptr_t first = start / SHADOW_LEAF_BYTES, last = (end - 1) / SHADOW_LEAF_BYTES;
    if (last - first > shadow_index->mask) {
        for (uintptr_t at = 0; at <= shadow_index->mask; at++)
            clear_in_leaf(&shadow_index->slots[at], start, end);
        return;
    }
    for (uintptr_t leaf = first; leaf <= last; leaf++)
        clear_in_leaf(shadow_map_probe(shadow_index, leaf * SHADOW_LEAF_BYTES), start, end);
}
