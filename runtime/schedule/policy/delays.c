// KRACE's delay injection (Xu et al., IEEE S&P 2020): before an access, a thread sits out a random
// number of the others' steps, up to `length`. One point in `depth` gets a delay.
#include "runtime/process.h"
#include "runtime/schedule/policy/policy.h"
#include "runtime/schedule/scheduler.h"

static void arrive(struct thread *thread) {
    if (rng_one_in(&policy_rng, process_settings.depth))
        thread->quota = scheduler_steps + rng_below(&policy_rng, process_settings.length + 1);
}

static struct thread *pick(struct thread *self, struct thread *const *ready, unsigned count) {
    if (self && self->quota <= scheduler_steps)
        return self;
    struct thread *soonest = ready[0];
    for (unsigned i = 1; i < count; i++)
        if (ready[i]->quota < soonest->quota)
            soonest = ready[i];
    soonest->quota = 0;
    return soonest;
}

const struct policy policy_delays = {.arrive = arrive, .pick = pick};
