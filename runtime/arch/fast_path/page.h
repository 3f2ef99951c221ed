// runtime/arch/fast_path/page.h: puts one page back, with SSE2.
#pragma once

#include <emmintrin.h>

#include "runtime/arch/address.h"

enum { BLOCK_VECTORS = 16 };

// `contents` is NULL for zeroes.
// A run changes little of most pages, and a comparison costs a third of a copy.
static inline __attribute__((always_inline)) void page_restore(__m128i *page,
                                                               const __m128i *contents) {
    for (size_t start = 0; start < PAGE_BYTES / sizeof *page; start += BLOCK_VECTORS) {
        __m128i difference = _mm_setzero_si128();
#pragma GCC unroll 16
        for (size_t i = start; i < start + BLOCK_VECTORS; i++)
            difference |= page[i] ^ (contents ? _mm_load_si128(contents + i) : _mm_setzero_si128());
        if (_mm_movemask_epi8(_mm_cmpeq_epi8(difference, _mm_setzero_si128())) == UINT16_MAX)
            continue;
            // Volatile, or the compiler makes a string instruction of it, which is slow to start.
#pragma GCC unroll 16
        for (size_t i = start; i < start + BLOCK_VECTORS; i++)
            ((volatile __m128i *)page)[i] =
                contents ? _mm_load_si128(contents + i) : _mm_setzero_si128();
    }
}
