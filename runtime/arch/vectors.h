// runtime/arch/vectors.h: scans of 64-bit cells with AVX2. Call them only if vectors_exist().
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { VECTORS_CELLS = 7 }; // An eighth follows them, which is read and ignored.

bool vectors_exist(void);

// Sets pairs of cells to `after` for as long as they equal `before`, two pairs at a time. Returns
// how many pairs it set, which may be one fewer than it could have.
size_t vectors_replace_pairs(void *pairs, size_t count, const void *before, const void *after);

// These look at the lower half of each cell, whose bits from `shift` up are its number.

// A bit for each cell that has a number, and that lacks one of `bits`.
unsigned vectors_find_lacking(const void *cells, int shift, uint32_t bits);

// The index of the first cell with the lowest number.
unsigned vectors_find_lowest(const void *cells, int shift);
