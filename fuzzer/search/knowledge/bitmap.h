// fuzzer/search/knowledge/bitmap.h: adds a run's coverage bitmap to what is known. For a small test
// this scan of mostly zeros would cost more than all the rest of the search, so it uses vector
// instructions.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { BITMAP_BLOCK = 256 }; // Sizes are multiples of this.

// Sets in `known` the bits of `taken`, and returns how many were new.
unsigned bitmap_absorb(uint8_t *known, const uint8_t *taken, size_t size);

// For counts of hits: sets in `known` a bit for each of AFL's ranges (1, 2, 3, 4-7, 8-15, 16-31,
// 32-127 and more), and returns how many were new.
unsigned bitmap_absorb_counts(uint8_t *known, const uint8_t *counts, size_t size);

// As bitmap_absorb(), for any processor.
unsigned bitmap_absorb_portably(uint8_t *known, const uint8_t *taken, size_t size);
