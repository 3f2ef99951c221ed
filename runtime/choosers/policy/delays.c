// KRACE's delay injection (Xu et al., IEEE S&P 2020): before an access, a thread sits out a random
// number of the others' steps, up to `length`. One point in `depth` gets a delay.
#include "runtime/choosers/policy/policy.h"
#include "runtime/core/scheduler.h"

static void arrive(struct task *task) {
    if (rng_one_in(&steering.rng, steering.depth))
        task_policy(task)->quota = scheduler.steps + rng_below(&steering.rng, steering.length + 1);
}

static struct task *pick(struct task *self, struct task *const *ready, unsigned count) {
    if (self && task_policy(self)->quota <= scheduler.steps)
        return self;
    struct task *soonest = ready[0];
    for (unsigned i = 1; i < count; i++)
        if (task_policy(ready[i])->quota < task_policy(soonest)->quota)
            soonest = ready[i];
    task_policy(soonest)->quota = 0;
    return soonest;
}

const struct policy policy_delays = {.arrive = arrive, .pick = pick};
