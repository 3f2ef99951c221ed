// checker/prove/recheck.h: does a stored finding still happen?
#pragma once

#include "checker/prove/runner.h"

// How far to search around a witness that no longer shows its bug. No runs means no search.
struct effort {
    uint64_t runs;
    double seconds;
    double longest_seconds; // If the witness has gone astray, and the runs are still too few.
    bool is_single;         // Follow the witness once, even if its run depends on outside timing.
};

struct recheck {
    struct finding *finding; // The bug as it happens now; NULL if it did not.
    struct bug bug;          // With `finding`; it has no record.
    struct witness *witness; // What shows it, if the search had to find that; or NULL.
    char *obstacle;          // Why nothing could be learnt, and the next step; or NULL.
    char *doubt;             // Likewise, why runs without the bug do not show that it is fixed.
    char *other_bug;         // The title of some other bug that came up, or NULL.

    unsigned replays;
    uint64_t searched; // Runs.
    double seconds;
    uint64_t schedule_hash;  // Of the last replay,
    uint32_t decisions_used; // as is this.
    bool had_threads;        // Some run had two.
};

// The result means nothing if the runner has stopped.
struct recheck recheck(struct runner *runner, const struct stored_finding *stored,
                       const struct effort *effort);
void recheck_clear(struct recheck *result);
