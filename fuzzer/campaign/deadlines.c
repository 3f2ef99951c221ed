#include "fuzzer/campaign/deadlines.h"

#include <glib.h>

// The shortest lets a usual bug be replayed, and the longest stays within the spare time of a Slurm
// task.
enum { SHORTEST_GRACE_S = 5, LONGEST_GRACE_S = 300, TIME_TO_GRACE = 10 };

// Of --time. Old findings come first, but must not keep a folder from ever finding new ones.
#define LEAST_SEARCH_PART 0.25

// Parts of the grace, in the order of what is least missed. Each step has about a quarter of it.
#define EXTRA_UNTIL 0.3
#define PROOFS_UNTIL 0.55
#define WORKERS_UNTIL 0.75

static int64_t microseconds(double seconds) { return (int64_t)(seconds * G_USEC_PER_SEC); }

struct deadlines deadlines_new(int64_t start_us, double time_s) {
    if (time_s <= 0)
        return (struct deadlines){INT64_MAX, INT64_MAX, INT64_MAX, INT64_MAX, INT64_MAX};
    double grace_s = CLAMP(time_s / TIME_TO_GRACE, SHORTEST_GRACE_S, LONGEST_GRACE_S);
    int64_t search_us = start_us + microseconds(time_s);
    int64_t extra_us = search_us + microseconds(grace_s * EXTRA_UNTIL);
    return (struct deadlines){
        .retry_us = extra_us - microseconds(time_s * LEAST_SEARCH_PART),
        .search_us = search_us,
        .extra_us = extra_us,
        .proof_us = search_us + microseconds(grace_s * PROOFS_UNTIL),
        .worker_us = search_us + microseconds(grace_s * WORKERS_UNTIL),
    };
}

int64_t deadlines_late_search_us(const struct deadlines *deadlines, int64_t now_us, double time_s) {
    int64_t fair_us = now_us + microseconds(time_s * LEAST_SEARCH_PART);
    return CLAMP(fair_us, deadlines->search_us, deadlines->extra_us);
}
