// The baselines: no preemption at all, and a random walk.
#include "runtime/process.h"
#include "runtime/schedule/policy/policy.h"

static struct thread *run_on(struct thread *self, struct thread *const *ready, unsigned count) {
    return self ? self : ready[rng_below(&policy_rng, count)];
}

static struct thread *walk(struct thread *self, struct thread *const *ready, unsigned count) {
    return run_on(rng_one_in(&policy_rng, process_settings.depth) ? NULL : self, ready, count);
}

const struct policy policy_run_on = {.pick = run_on, .is_blind = true};
const struct policy policy_random = {.pick = walk, .is_blind = true};
