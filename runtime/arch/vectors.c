#include "runtime/arch/vectors.h"

#include <immintrin.h>

#define AVX2 __attribute__((target("avx2")))

bool vectors_exist(void) {
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx2");
}

AVX2 size_t vectors_replace_pairs(void *pairs, size_t count, const void *before,
                                  const void *after) {
    __m256i old = _mm256_broadcastsi128_si256(_mm_loadu_si128(before));
    __m256i new = _mm256_broadcastsi128_si256(_mm_loadu_si128(after));
    size_t done = 0;
    for (; done + 2 <= count; done += 2) {
        void *next = (__m128i *)pairs + done;
        __m256i differences = _mm256_xor_si256(_mm256_loadu_si256(next), old);
        if (!_mm256_testz_si256(differences, differences))
            break;
        _mm256_storeu_si256(next, new);
    }
    return done;
}

static AVX2 __m256i lower_halves(const float *halves) {
    __m256 mixed = _mm256_shuffle_ps(_mm256_loadu_ps(halves), _mm256_loadu_ps(halves + 8), 0x88);
    return _mm256_permute4x64_epi64(_mm256_castps_si256(mixed), 0xd8);
}

static AVX2 unsigned equal_lanes(__m256i one, __m256i other) {
    return (unsigned)_mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpeq_epi32(one, other)));
}

AVX2 unsigned vectors_find_lacking(const void *cells, int shift, uint32_t bits) {
    __m256i halves = lower_halves(cells), zero = _mm256_setzero_si256();
    unsigned empty = equal_lanes(_mm256_srli_epi32(halves, shift), zero);
    unsigned whole = equal_lanes(_mm256_andnot_si256(halves, _mm256_set1_epi32((int)bits)), zero);
    return ~(empty | whole) & ((1U << VECTORS_CELLS) - 1);
}

AVX2 unsigned vectors_find_lowest(const void *cells, int shift) {
    __m256i numbers = _mm256_srli_epi32(lower_halves(cells), shift);
    numbers = _mm256_blend_epi32(numbers, _mm256_set1_epi32(-1), 1 << VECTORS_CELLS);
    __m256i least = _mm256_min_epu32(numbers, _mm256_permute4x64_epi64(numbers, 0x4e));
    least = _mm256_min_epu32(least, _mm256_shuffle_epi32(least, 0x4e));
    least = _mm256_min_epu32(least, _mm256_shuffle_epi32(least, 0xb1));
    return (unsigned)__builtin_ctz(equal_lanes(numbers, least));
}
