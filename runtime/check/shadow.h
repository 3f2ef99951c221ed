// runtime/check/shadow.h: the recent accesses to each word of memory, in PLAN_CHECK runs.
//
// A word has two cells (common/shadow_cell.h). One thread runs at a time, so they need no atomics.
// What does not fit in the two goes to a small cache, where the words that many threads share keep
// more history.
#pragma once

#include "common/shadow_cell.h"
#include "runtime/check/access.h"
#include "runtime/check/segment.h"

extern uint64_t *shadow_chunks[SHADOW_CHUNKS];

extern uint64_t shadow_access_count;

void shadow_init(void);

// NULL if nothing near `address` has been accessed.
static inline uint64_t *shadow_cells(uintptr_t address) {
    return shadow_cells_in(shadow_chunks, address);
}

// Checks an access against those before it, and records it.
void shadow_access(const struct access *access);

// Checks the freeing of a block, and marks it so that a later access is a use after free.
void shadow_free(const struct access *block);

// Forgets all accesses to memory that has a new owner: a fresh block, mapping or stack.
// Does nothing outside PLAN_CHECK runs.
void shadow_reset(uintptr_t address, size_t size);
