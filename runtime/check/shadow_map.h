// runtime/check/shadow_map.h: where each word's cells are.
//
// Cells are made a page of the program's memory at a time, and packed in the order of first use. So
// they need no fixed address, and huge pages hold them with no waste.
#pragma once

#include <stddef.h>

#include "runtime/base/arena.h"
#include "runtime/check/shadow_cell.h"

enum {
    WORD_BYTES = 8,
    SHADOW_FAN = 512,       // Entries in a branch and in a leaf.
    SHADOW_ROOTS = 1 << 17, // One for each GiB of the 47-bit address space.
};

#define SHADOW_LEAF_BYTES (SHADOW_FAN * PAGE_BYTES)
#define SHADOW_BRANCH_BYTES (SHADOW_FAN * SHADOW_LEAF_BYTES)

struct shadow_leaf {
    struct word_cells *pages[SHADOW_FAN];
};

struct shadow_branch {
    struct shadow_leaf *leaves[SHADOW_FAN];
};

extern struct shadow_branch *shadow_roots[SHADOW_ROOTS];

// A bit for each byte of a short access. It exceeds CELL_BYTES if the access leaves its word.
static inline uint32_t word_bytes(uintptr_t address, size_t size) {
    return ((1U << size) - 1) << address % WORD_BYTES;
}

// The cells of the word at `address`, which those of the rest of its page follow. NULL if the page
// has none. Needs no turn.
static inline struct word_cells *shadow_map_find(uintptr_t address) {
    const struct shadow_branch *branch = shadow_roots[address / SHADOW_BRANCH_BYTES % SHADOW_ROOTS];
    const struct shadow_leaf *leaf =
        branch ? branch->leaves[address / SHADOW_LEAF_BYTES % SHADOW_FAN] : NULL;
    struct word_cells *page = leaf ? leaf->pages[address / PAGE_BYTES % SHADOW_FAN] : NULL;
    return page ? page + address % PAGE_BYTES / WORD_BYTES : NULL;
}

void shadow_map_init(void);

// As shadow_map_find(), but gives empty cells to a page that has none.
struct word_cells *shadow_map_make(uintptr_t address);

// Empties the cells from `start` to `end`, which are multiples of WORD_BYTES.
void shadow_map_clear(uintptr_t start, uintptr_t end);
