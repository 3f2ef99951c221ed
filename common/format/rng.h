// common/format/rng.h: SplitMix64. Stored plans hold its seeds, so its sequence must never change.
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct rng {
    uint64_t state;
};

static inline uint64_t rng_next(struct rng *rng) {
    uint64_t bits = rng->state += 0x9e3779b97f4a7c15ULL;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9ULL;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebULL;
    return bits ^ (bits >> 31);
}

// Returns 0 when `bound` is 0.
static inline uint32_t rng_below(struct rng *rng, uint32_t bound) {
    return (uint32_t)(((rng_next(rng) >> 32) * bound) >> 32);
}

static inline bool rng_one_in(struct rng *rng, uint32_t odds) { return rng_below(rng, odds) == 0; }

// Uniform in [0, 1).
static inline double rng_fraction(struct rng *rng) {
    return (double)(rng_next(rng) >> 11) * 0x1p-53;
}
