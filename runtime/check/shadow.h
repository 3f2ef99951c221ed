// runtime/check/shadow.h: the recent accesses to each word of memory, in PLAN_CHECK runs.
//
// A word of 8 bytes has two cells. One thread runs at a time, so they need no atomics. A cell is
//     position (32 bits) | segment (22) | spilled (1) | read (1) | bytes NOT touched (8)
// so that "my segment has already done this" is one exclusive or and one mask. What does not fit
// in the two goes to a small cache, where the words that many threads share keep more history.
#pragma once

#include "runtime/check/access.h"
#include "runtime/check/segment.h"

enum {
    CELL_READ = 1 << 8,
    CELL_SPILLED = 1 << 9, // In a word's first cell.
    CELL_SEGMENT_SHIFT = 10,
    SHADOW_CHUNK_SHIFT = 26, // Shadow is made for 64 MiB of addresses at a time, wherever they are.
    SHADOW_CHUNKS = 1 << (47 - SHADOW_CHUNK_SHIFT),
};

extern uint64_t *shadow_chunks[SHADOW_CHUNKS];

void shadow_init(void);

// NULL if nothing near `address` has been accessed.
static inline uint64_t *shadow_cells(uintptr_t address) {
    uint64_t *chunk = shadow_chunks[(address >> SHADOW_CHUNK_SHIFT) % SHADOW_CHUNKS];
    return chunk ? chunk + (address % (1U << SHADOW_CHUNK_SHIFT)) / 8 * 2 : NULL;
}

// Whether the running segment has already made this plain access, or a write that covers it.
// `bytes` has a bit for each byte of the word. Needs neither the runtime nor the turn.
static inline bool shadow_has(const uint64_t *cells, uint32_t bytes, bool is_write) {
    uint32_t own = segment_current << CELL_SEGMENT_SHIFT;
    uint32_t must_match = ~0U << CELL_SEGMENT_SHIFT | (is_write ? CELL_READ : 0) | bytes;
    return !(((uint32_t)cells[0] ^ own) & must_match) || !(((uint32_t)cells[1] ^ own) & must_match);
}

// Checks an access against those before it, and records it.
void shadow_access(const struct access *access);

// Checks the freeing of a block, and marks it so that a later access is a use after free.
void shadow_free(const struct access *block);

// Forgets all accesses to memory that has a new owner: a fresh block, mapping or stack.
// Does nothing outside PLAN_CHECK runs.
void shadow_reset(uintptr_t address, size_t size);
