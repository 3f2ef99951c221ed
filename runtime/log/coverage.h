// runtime/log/coverage.h: sets an entry of the run's bitmap, which all its processes share.
#pragma once

#include "runtime/base/run.h"

static inline void coverage_mark(size_t entry) {
    _Atomic uint64_t *word = &this_run.channel->coverage[entry / 64];
    uint64_t bit = 1ULL << entry % 64;
    if (!(atomic_load_explicit(word, memory_order_relaxed) & bit))
        atomic_fetch_or_explicit(word, bit, memory_order_relaxed);
}
