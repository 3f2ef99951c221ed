#include "runtime/check/scan.h"

#include <immintrin.h>

#define AVX2 static __attribute__((target("avx2")))

bool scan_uses_vectors;

void scan_init(void) {
    __builtin_cpu_init();
    scan_uses_vectors = __builtin_cpu_supports("avx2");
}

// Goes by pairs, and leaves the rest to the scalar loop.
AVX2 size_t replace_pairs(struct word_cells *words, size_t count, const struct word_cells *before,
                          const struct word_cells *after) {
    __m256i old = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)before));
    __m256i new = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)after));
    size_t done = 0;
    for (; done + 2 <= count; done += 2) {
        __m256i differences = _mm256_xor_si256(_mm256_loadu_si256((void *)&words[done]), old);
        if (!_mm256_testz_si256(differences, differences))
            break;
        _mm256_storeu_si256((void *)&words[done], new);
    }
    return done;
}

size_t scan_replace(struct word_cells *words, size_t count, const struct word_cells *before,
                    const struct word_cells *after) {
    size_t done = scan_uses_vectors && count >= 4 ? replace_pairs(words, count, before, after) : 0;
    for (; done < count && words[done].cells[0] == before->cells[0] &&
           words[done].cells[1] == before->cells[1];
         done++)
        words[done] = *after;
    return done;
}

// The lower half of each cell. The last lane holds that of the set's word.
AVX2 __m256i lower_halves(const struct spill_set *set) {
    const float *halves = (const void *)set;
    __m256 mixed = _mm256_shuffle_ps(_mm256_loadu_ps(halves), _mm256_loadu_ps(halves + 8), 0x88);
    return _mm256_permute4x64_epi64(_mm256_castps_si256(mixed), 0xd8);
}

AVX2 unsigned equal_lanes(__m256i one, __m256i other) {
    return (unsigned)_mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpeq_epi32(one, other)));
}

AVX2 unsigned touching_lanes(const struct spill_set *set, uint32_t bytes) {
    __m256i cells = lower_halves(set), zero = _mm256_setzero_si256();
    unsigned empty = equal_lanes(_mm256_srli_epi32(cells, CELL_SEGMENT_SHIFT), zero);
    unsigned apart = equal_lanes(_mm256_andnot_si256(cells, _mm256_set1_epi32((int)bytes)), zero);
    return ~(empty | apart) & ((1U << SPILL_CELLS) - 1);
}

unsigned scan_touching(const struct spill_set *set, uint32_t bytes) {
    if (scan_uses_vectors)
        return touching_lanes(set, bytes);
    unsigned touching = 0;
    for (unsigned i = 0; i < SPILL_CELLS; i++)
        touching |= (unsigned)cell_touches(set->cells[i], bytes) << i;
    return touching;
}

AVX2 unsigned oldest_lane(const struct spill_set *set) {
    __m256i segments = _mm256_srli_epi32(lower_halves(set), CELL_SEGMENT_SHIFT);
    segments = _mm256_blend_epi32(segments, _mm256_set1_epi32(-1), 1 << SPILL_CELLS);
    __m256i least = _mm256_min_epu32(segments, _mm256_permute4x64_epi64(segments, 0x4e));
    least = _mm256_min_epu32(least, _mm256_shuffle_epi32(least, 0x4e));
    least = _mm256_min_epu32(least, _mm256_shuffle_epi32(least, 0xb1));
    return (unsigned)__builtin_ctz(equal_lanes(segments, least));
}

unsigned scan_oldest(const struct spill_set *set) {
    if (scan_uses_vectors)
        return oldest_lane(set);
    unsigned oldest = 0;
    for (unsigned i = 1; i < SPILL_CELLS; i++)
        if (cell_segment(set->cells[i]) < cell_segment(set->cells[oldest]))
            oldest = i;
    return oldest;
}
