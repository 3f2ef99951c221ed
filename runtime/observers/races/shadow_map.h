// runtime/observers/races/shadow_map.h: where each word's cells are.
//
// Cells are made a page of the program's memory at a time, and packed in the order of first use. So
// they need no fixed address, a small run touches few pages, and huge pages hold them with no
// waste.
#pragma once

#include <stddef.h>

#include "runtime/arch/address.h"
#include "runtime/observers/races/shadow_cell.h"

enum { WORD_BYTES = 8, SHADOW_LEAF_PAGES = 64 };

#define SHADOW_LEAF_BYTES (SHADOW_LEAF_PAGES * PAGE_BYTES)

struct shadow_leaf {
    struct word_cells *pages[SHADOW_LEAF_PAGES];
    struct spill *spills[SHADOW_LEAF_PAGES]; // See spill.h.
};

// A hash table of leaves. Unlike a struct table it leaves its old slots alone when it grows,
// because a thread without the turn may be reading them.
struct shadow_index {
    uintptr_t mask;
    struct shadow_slot {
        uintptr_t last_byte; // That the leaf covers; 0 in an empty slot.
        struct shadow_leaf *leaf;
    } slots[];
};

extern struct shadow_index *shadow_index;

// A bit for each byte of a short access. It exceeds CELL_BYTES if the access leaves its word.
static inline uint32_t word_bytes(uintptr_t address, size_t size) {
    return ((1U << size) - 1) << address % WORD_BYTES;
}

// The slot of the leaf that covers `address`, or the empty one where it belongs.
static inline struct shadow_slot *shadow_map_probe(struct shadow_index *index, uintptr_t address) {
    uintptr_t last_byte = address | (SHADOW_LEAF_BYTES - 1);
    for (uintptr_t at = last_byte / SHADOW_LEAF_BYTES * 0x61c88647 >> 16;; at++) {
        struct shadow_slot *slot = &index->slots[at & index->mask];
        if (__builtin_expect(slot->last_byte == last_byte, 1) || !slot->last_byte)
            return slot;
    }
}

// The cells of the word at `address`, which those of the rest of its page follow. NULL if the page
// has none. Needs no turn.
static inline struct word_cells *shadow_map_find(uintptr_t address) {
    const struct shadow_leaf *leaf = shadow_map_probe(shadow_index, address)->leaf;
    struct word_cells *page = leaf ? leaf->pages[address / PAGE_BYTES % SHADOW_LEAF_PAGES] : NULL;
    return page ? page + address % PAGE_BYTES / WORD_BYTES : NULL;
}

// As shadow_map_find(), but gives empty cells to a page that has none.
struct word_cells *shadow_map_make(uintptr_t address);

// The first page from `page` on that has cells, or `end` if none before it has.
uintptr_t shadow_map_next_page(uintptr_t page, uintptr_t end);

// Calls `visit` with each page that has cells.
void shadow_map_visit(void (*visit)(uintptr_t page, struct word_cells *words));

// Empties the cells from `start` to `end`, which are multiples of WORD_BYTES.
void shadow_map_clear(uintptr_t start, uintptr_t end);
