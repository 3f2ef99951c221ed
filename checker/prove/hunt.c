#include "checker/prove/hunt.h"

#include "checker/prove/minimise.h"
#include "checker/prove/nearby.h"
#include "checker/prove/witnesses.h"

struct hunt hunt_begin(struct runner *runner, const struct proof *proof, uint64_t max_stall_ns) {
    return (struct hunt){runner, proof, max_stall_ns, nearby_new(proof->witness, proof->finding),
                         false};
}

void hunt_end(struct hunt *hunt) { nearby_free(hunt->nearby); }

static bool may_run(struct hunt *hunt) {
    hunt->is_cut_short |= !runner_may_run(hunt->runner);
    return !hunt->is_cut_short;
}

static bool shows(const struct hunt *hunt, const struct run *run) {
    struct bug found;
    return replay_shows(hunt->runner, run, &hunt->proof->bug, hunt->max_stall_ns, &found);
}

bool hunt_replay(struct hunt *hunt, const struct witness *witness) {
    struct run run;
    return may_run(hunt) && runner_replay(hunt->runner, witness, 0, &run) && shows(hunt, &run);
}

struct witness *hunt_search(struct hunt *hunt, enum memory_model model, unsigned *runs_left) {
    const struct witness *known = hunt->proof->witness;
    while (*runs_left && may_run(hunt)) {
        --*runs_left;
        struct plan plan;
        struct run run;
        nearby_next(hunt->nearby, &plan);
        plan.memory = memory_with_model(plan.memory, model);
        // More points would only thin out the switches among the atomics.
        plan.flags &= known->plan.flags | ~(uint32_t)PLAN_PROMOTE_ALL;
        plan.flags |= known->plan.flags & PLAN_TRACK_CALLS;
        if (!runner_explore(hunt->runner, &plan, known->input, &run))
            continue;
        nearby_observe(hunt->nearby, &plan, &run);
        if (shows(hunt, &run))
            return witness_of_run(
                known->target, &(struct run_request){.plan = &plan, .input = known->input}, &run);
    }
    return NULL;
}
