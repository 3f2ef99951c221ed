// runtime/observers/races/scan.h: the loops over shadow cells that vector instructions speed up.
#pragma once

#include <stddef.h>

#include "runtime/observers/races/shadow_cell.h"

// Whether the functions below use vectors. The answers are the same either way.
extern bool scan_uses_vectors;

// Sets that by what the processor offers.
void scan_init(void);

// Sets `words` to `after` for as long as they equal `before`, and returns how many did.
size_t scan_replace(struct word_cells *words, size_t count, const struct word_cells *before,
                    const struct word_cells *after);

// A bit for each cell of `set` that touches one of `bytes`.
unsigned scan_touching(const struct spill_set *set, uint32_t bytes);

// The index of the first cell of `set` with the lowest segment, which is 0 for an empty one.
unsigned scan_oldest(const struct spill_set *set);
