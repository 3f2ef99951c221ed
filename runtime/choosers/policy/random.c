// The baselines: no preemption at all, and a random walk.
#include "runtime/choosers/policy/policy.h"

static struct task *run_on(struct task *self, struct task *const *ready, unsigned count) {
    return self ? self : ready[rng_below(&steering.rng, count)];
}

static struct task *walk(struct task *self, struct task *const *ready, unsigned count) {
    return run_on(rng_one_in(&steering.rng, steering.depth) ? NULL : self, ready, count);
}

const struct policy policy_run_on = {.pick = run_on, .is_blind = true};
const struct policy policy_random = {.pick = walk, .is_blind = true};
