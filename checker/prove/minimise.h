// checker/prove/minimise.h: the fewest forced switches, faults and input bytes that show a bug.
#pragma once

#include "checker/prove/runner.h"

// Returns a witness of `goal`, which `finding` describes, that is no larger than `witness`, or NULL
// if no run could be spared. Its proof is as strong, and unless it is a race it holds no longer
// than `max_stall_ns`.
// `*is_minimal` tells whether the search ended before the budget did.
struct witness *minimise(struct runner *runner, const struct witness *witness,
                         const struct bug *goal, const struct finding *finding,
                         uint64_t max_stall_ns, bool *is_minimal);

// Whether a replay shows `goal` as minimise() demands. Sets `*found`, whose record is the run's.
bool replay_shows(const struct runner *runner, const struct run *run, const struct bug *goal,
                  uint64_t max_stall_ns, struct bug *found);
