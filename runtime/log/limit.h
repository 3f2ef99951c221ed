// runtime/log/limit.h: tells the executor that a limit (common/format/limit.h) has bitten.
#pragma once

#include "runtime/base/run.h"

// Safe in a signal handler, and when the trace is full.
static inline void limit_reached(enum limit limit) {
    if (this_run.channel)
        atomic_fetch_add_explicit(&this_run.channel->state.limits[limit], 1, memory_order_relaxed);
}

// For a limit that bites all the time once it has begun to: a process counts it once in each file
// that calls this.
static inline void limit_reached_in_run(enum limit limit) {
    static bool has_counted[LIMIT_COUNT];
    if (!has_counted[limit])
        limit_reached(limit);
    has_counted[limit] = true;
}
