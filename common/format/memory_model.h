// common/format/memory_model.h: which older values an atomic load may see in a run.
#pragma once

#include <stdint.h>

#include "common/format/rng.h"

// The numbers are stored in witnesses.
enum memory_model { MODEL_SC, MODEL_X86, MODEL_C11, MODEL_COUNT };

static inline const char *memory_model_name(enum memory_model model) {
    return model == MODEL_C11 ? "c11" : model == MODEL_X86 ? "x86" : "sc";
}

// The bits of `memory` in a plan. They count from the end of the set-up, or from the anchor.
enum memory_bits {
    MEMORY_MODEL = 3, // enum memory_model
    // The run belongs to an exhaustive search: each operation that another thread can tell of is a
    // scheduling point, and no store is forgotten.
    MEMORY_EXHAUSTIVE = 1 << 2,
    MEMORY_PROVES_UNORDERED = 1 << 3, // With PLAN_TRACK_CALLS: any unordered pair is a race.
    // With PLAN_CHECK and a rarity above 0, old stores are kept. A search then takes one chance in
    // 2 to that power to see one.
    MEMORY_RARITY_SHIFT = 4,
    MEMORY_MOST_RARITY = 15,
};

static inline enum memory_model memory_model_of(unsigned memory) {
    return (memory & MEMORY_MODEL) < MODEL_COUNT ? memory & MEMORY_MODEL : MODEL_SC;
}

static inline unsigned memory_rarity(unsigned memory) { return memory >> MEMORY_RARITY_SHIFT; }

static inline uint8_t memory_with_model(unsigned memory, enum memory_model model) {
    return (uint8_t)((memory & ~(unsigned)MEMORY_MODEL) | model);
}

static inline uint8_t memory_with_rarity(unsigned memory, unsigned rarity) {
    return (uint8_t)((memory & ((1U << MEMORY_RARITY_SHIFT) - 1)) | rarity << MEMORY_RARITY_SHIFT);
}

// The few stale reads of a run of so many steps should be as likely to come late as early.
static inline unsigned memory_draw_rarity(struct rng *rng, uint64_t steps) {
    unsigned bits = 64U - (unsigned)__builtin_clzll(steps / 8 + 2);
    return 1 + rng_below(rng, bits < MEMORY_MOST_RARITY ? bits : MEMORY_MOST_RARITY);
}

enum { MOST_REPAIRS = 256 };

// Makes a run behave as if one line of the source asked for more order. Each is an enum abi_order.
struct repair {
    uint64_t operation; // As in trace_weak_operation.
    uint8_t order;      // Is added to its own.
    uint8_t fence_before, fence_after;
    uint8_t unused[5];
};
