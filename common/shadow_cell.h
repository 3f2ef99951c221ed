// common/shadow_cell.h: the part of shadow memory that instrumented code reads for itself.
//
// A word of 8 bytes has two cells, and a cell is
//     position (32 bits) | segment (22) | spilled (1) | read (1) | bytes NOT touched (8)
// so that "my segment has already done this" is one exclusive or and one mask. Such an access needs
// no further look. Only the runtime writes cells (runtime/check/shadow.h).
#pragma once

#include "common/abi.h"

#include <stdbool.h>

enum {
    CELL_READ = 1 << 8,
    CELL_SPILLED = 1 << 9, // In a word's first cell.
    CELL_SEGMENT_SHIFT = 10,
    SHADOW_CHUNK_SHIFT = 26, // Shadow is made for 64 MiB of addresses at a time, wherever they are.
    SHADOW_CHUNKS = 1 << (47 - SHADOW_CHUNK_SHIFT),
};

// `chunks` has SHADOW_CHUNKS entries. NULL if nothing near `address` has been accessed.
static inline uint64_t *shadow_cells_in(uint64_t *const *chunks, uintptr_t address) {
    uint64_t *chunk = chunks[(address >> SHADOW_CHUNK_SHIFT) % SHADOW_CHUNKS];
    return chunk ? chunk + (address % (1U << SHADOW_CHUNK_SHIFT)) / 8 * 2 : NULL;
}

// Whether __conzz_thread.segment has already made this plain access, or a write that covers it.
// `bytes` has a bit for each byte of the word. Needs neither the runtime nor the turn.
static inline bool shadow_has(const uint64_t *cells, uint32_t bytes, bool is_write) {
    uint32_t own = __conzz_thread.segment << CELL_SEGMENT_SHIFT;
    uint32_t must_match = ~0U << CELL_SEGMENT_SHIFT | (is_write ? CELL_READ : 0) | bytes;
    uint32_t first = ((uint32_t)cells[0] ^ own) & must_match;
    uint32_t second = ((uint32_t)cells[1] ^ own) & must_match;
    return (first < second ? first : second) == 0; // Which of the two matches is hard to predict.
}
