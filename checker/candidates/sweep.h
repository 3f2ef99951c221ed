// checker/candidates/sweep.h: one run that tries many candidates.
//
// A thread that is parked at an access proves every race with it that the other threads reach,
// whichever their sites and contexts. So a sweep names no pairs: it parks threads at one access of
// each of many candidates, now and then throughout a check run.
#pragma once

#include <glib.h>

#include "common/format/plan.h"
#include "common/format/rng.h"
#include "common/format/trace.h"

struct sweep_member {
    const struct trace_candidate *seen;
    unsigned sweeps, close_sweeps; // How many it has had.
};

// Puts the members in the order in which they are due.
void sweep_rank(GPtrArray *members, struct rng *rng);

// Turns `plan` into a sweep of the first of the ranked members, and counts it for those.
void sweep_plan(const GPtrArray *members, struct rng *rng, struct plan *plan);

// A candidate that nothing was seen to order is nearly always a race. If its own tries fail, only
// a few of its many visits can meet, so it is worth some sweeps that hold at little else.
bool sweep_is_owed_closely(const struct sweep_member *member);

// As sweep_rank() and sweep_plan(), for members that are owed a close sweep.
void sweep_rank_closely(GPtrArray *members);
void sweep_plan_closely(const GPtrArray *members, struct rng *rng, struct plan *plan);
