// PCT (Burckhardt et al., ASPLOS 2010): threads get random priorities, and at `depth` - 1 random
// steps the running thread drops below all the others.
#include "runtime/choosers/policy/policy.h"

// PCT's odds fall with the power of the depth, so more would find nothing.
enum { MOST_CHANGES = 32 };

static struct {
    uint32_t steps[MOST_CHANGES];
    uint32_t count;
} changes;

static void begin(__attribute__((unused)) const struct plan *plan) {
    while (changes.count + 1 < steering.depth && changes.count < MOST_CHANGES)
        changes.steps[changes.count++] = rng_below(&steering.rng, steering.length);
}

static void arrive(struct task *task) {
    if (!task_policy(task)->priority) {
        task_policy(task)->priority = rng_next(&steering.rng) | 1ULL << 63;
        return;
    }
    if (tasks.live.count < 2)
        return;
    for (uint32_t i = 0; i < changes.count; i++)
        if (changes.steps[i] == steering.steps_in_stage)
            task_policy(task)->priority = i + 1;
    steering.steps_in_stage++;
}

static struct task *pick(__attribute__((unused)) struct task *self, struct task *const *ready,
                         unsigned count) {
    return policy_highest(ready, count);
}

const struct policy policy_pct = {.begin = begin, .arrive = arrive, .pick = pick};
