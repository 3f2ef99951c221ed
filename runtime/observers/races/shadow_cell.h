// runtime/observers/races/shadow_cell.h: one remembered access.
//
// A word of 8 bytes has two cells, and a cell is
//     position (32 bits) | segment (22) | spilled (1) | read (1) | bytes NOT touched (8)
// so that "my segment has already done this" is one exclusive or and one mask. An empty cell is 0.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    CELL_BYTES = 0xff,
    CELL_READ = 1 << 8,
    CELL_SPILLED = 1 << 9, // In a word's first cell.
    CELL_SEGMENT_SHIFT = 10,
    SPILL_CELLS = 7,
};

struct word_cells {
    uint64_t cells[2];
};

// More cells of a word whose own two are not enough.
struct spill_set {
    uint64_t cells[SPILL_CELLS];
    uintptr_t word;
};

static inline uint32_t cell_segment(uint64_t cell) { return (uint32_t)cell >> CELL_SEGMENT_SHIFT; }
static inline uint32_t cell_position(uint64_t cell) { return (uint32_t)(cell >> 32); }
static inline uint32_t cell_bytes(uint64_t cell) { return ~(uint32_t)cell & CELL_BYTES; }
static inline bool cell_is_empty(uint64_t cell) { return !cell_segment(cell); }

// `bytes` has a bit for each byte of the word.
static inline bool cell_touches(uint64_t cell, uint32_t bytes) {
    return (cell_bytes(cell) & (cell_is_empty(cell) ? 0 : bytes)) != 0;
}

// Whether `segment` has already made this plain access, or a write that covers it.
static inline bool word_has(const struct word_cells *word, uint32_t segment, uint32_t bytes,
                            bool is_write) {
    uint32_t own = segment << CELL_SEGMENT_SHIFT;
    uint32_t must_match = ~0U << CELL_SEGMENT_SHIFT | (is_write ? CELL_READ : 0) | bytes;
    uint32_t first = ((uint32_t)word->cells[0] ^ own) & must_match;
    uint32_t second = ((uint32_t)word->cells[1] ^ own) & must_match;
    return (first < second ? first : second) == 0; // Which of the two matches is hard to predict.
}
