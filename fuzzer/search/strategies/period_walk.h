// fuzzer/search/strategies/period_walk.h: the ways to cut some threads' key points into periods, in
// order.
#pragma once

#include <stdbool.h>

#include "common/format/plan.h"

enum {
    FEWEST_PERIODS = 2, // One period has no switch.
    // Schedules grow exponentially with both, so only a tiny program's walk ever gets this far.
    MOST_PERIODS = 12,
    MOST_SLICED_THREADS = 24,
    TO_THE_END = 1 << 30, // More key points than a thread has.
};

struct sliced_thread {
    uint64_t key;
    uint64_t kind; // Of several threads of one kind, only the first that is still unused is tried.
    uint32_t key_points;
};

struct period {
    unsigned thread; // Index in the slice.
    uint32_t key_points;
};

struct period_walk {
    struct sliced_thread threads[MOST_SLICED_THREADS];
    unsigned thread_count;
    struct period periods[MOST_PERIODS]; // The current schedule.
    unsigned prefix_length;              // These periods stay as they are.
};

// Moves to the next schedule of `bound` periods, or to the first unless `has_begun`. Returns false
// if there is none.
bool period_walk_next(struct period_walk *walk, unsigned bound, bool has_begun);

// The current schedule: one period of it, or all as a plan's shares.
struct plan_share period_walk_share(const struct period_walk *walk, unsigned bound, unsigned index);
void period_walk_plan(const struct period_walk *walk, unsigned bound, struct plan *plan);
