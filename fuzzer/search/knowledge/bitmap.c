#include "fuzzer/search/knowledge/bitmap.h"

#include <stdbool.h>
#include <string.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

static uint64_t word_at(const uint8_t *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static bool is_empty_block(const uint8_t *block) {
    uint64_t any = 0;
    for (size_t at = 0; at < BITMAP_BLOCK; at += sizeof any)
        any |= word_at(block + at);
    return !any;
}

static unsigned absorb_block(uint8_t *known, const uint8_t *taken) {
    unsigned news = 0;
    for (size_t at = 0; at < BITMAP_BLOCK; at += sizeof(uint64_t)) {
        uint64_t fresh = word_at(taken + at) & ~word_at(known + at);
        if (!fresh)
            continue;
        news += (unsigned)__builtin_popcountll(fresh);
        uint64_t both = word_at(known + at) | fresh;
        memcpy(known + at, &both, sizeof both);
    }
    return news;
}

unsigned bitmap_absorb_portably(uint8_t *known, const uint8_t *taken, size_t size) {
    unsigned news = 0;
    for (size_t start = 0; start < size; start += BITMAP_BLOCK)
        if (!is_empty_block(taken + start))
            news += absorb_block(known + start, taken + start);
    return news;
}

#ifdef __x86_64__
enum { LANES = BITMAP_BLOCK / sizeof(__m256i) };

// An empty block leaves `known` unread, and so out of the cache.
__attribute__((target("avx2"))) static unsigned
absorb_with_avx2(uint8_t *known, const uint8_t *taken, size_t size) {
    unsigned news = 0;
    for (size_t start = 0; start < size; start += BITMAP_BLOCK) {
        const __m256i_u *block = (const __m256i_u *)(taken + start);
        __m256i any = _mm256_setzero_si256();
#pragma GCC unroll 8
        for (unsigned i = 0; i < LANES; i++)
            any |= block[i];
        if (_mm256_testz_si256(any, any))
            continue;
        __m256i fresh = _mm256_setzero_si256();
#pragma GCC unroll 8
        for (unsigned i = 0; i < LANES; i++)
            fresh |= block[i] & ~((const __m256i_u *)(known + start))[i];
        if (!_mm256_testz_si256(fresh, fresh))
            news += absorb_block(known + start, taken + start);
    }
    return news;
}
#endif

unsigned bitmap_absorb(uint8_t *known, const uint8_t *taken, size_t size) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        return absorb_with_avx2(known, taken, size);
#endif
    return bitmap_absorb_portably(known, taken, size);
}

static uint8_t range_of(uint8_t hits) {
    static const uint8_t starts[] = {1, 2, 3, 4, 8, 16, 32, 128};
    unsigned range = 0;
    while (range + 1 < sizeof starts && hits >= starts[range + 1])
        range++;
    return (uint8_t)(1U << range);
}

unsigned bitmap_absorb_counts(uint8_t *known, const uint8_t *counts, size_t size) {
    unsigned news = 0;
    for (size_t start = 0; start < size; start += BITMAP_BLOCK) {
        if (is_empty_block(counts + start))
            continue;
        for (size_t at = start; at < start + BITMAP_BLOCK; at++) {
            uint8_t range = counts[at] ? range_of(counts[at]) : 0;
            news += (range & ~known[at]) != 0;
            known[at] |= range;
        }
    }
    return news;
}
