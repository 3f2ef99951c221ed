// runtime/base/mix.h: a quick hash for keys that never leave the run. Never returns 0.
#pragma once

#include <stdint.h>

static inline uint64_t mix(uint64_t one, uint64_t other) {
    uint64_t bits = (one * 0x9e3779b97f4a7c15ULL) ^ other;
    bits = (bits ^ (bits >> 32)) * 0xd6e8feb86659fd93ULL;
    return (bits ^ (bits >> 32)) | 1ULL << 63;
}
