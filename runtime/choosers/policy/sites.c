// Priorities belong to sites, not to threads. A hundred identical threads then wait at the same
// site together, and the odds of an ordering are those of a program with one thread of each kind.
// After one operation in `depth` (never, for 0) its site's priority is drawn again. `focus` is
// combined with every priority by exclusive or, so all ones gives the opposite order.
#include "runtime/base/mix.h"
#include "runtime/choosers/policy/policy.h"

static struct table redrawn; // Priorities, by site.

static uint64_t priority_of(const struct task *task) {
    uint64_t site = task->intent.point->key;
    const struct table_slot *slot = table_find(&redrawn, site | 1);
    return slot ? slot->number : (mix(steering.seed, site) << 1) ^ steering.focus;
}

static struct task *pick(struct task *self, struct task *const *ready, unsigned count) {
    struct task *best = policy_unstarted(ready, count);
    if (best)
        return best;
    uint64_t highest = 0;
    uint32_t equals = 0;
    for (unsigned i = 0; i < count; i++) {
        uint64_t priority = priority_of(ready[i]);
        if (priority > highest || !best) {
            highest = priority;
            equals = 0;
        }
        if (priority == highest && rng_one_in(&steering.rng, ++equals))
            best = ready[i];
    }
    // A thread in a loop would otherwise switch with its twin at every turn.
    return self && self->visit > 8 && priority_of(self) == highest ? self : best;
}

static void perform(struct task *self) {
    if (steering.depth && rng_one_in(&steering.rng, steering.depth))
        table_slot(&redrawn, self->intent.point->key | 1)->number = rng_next(&steering.rng);
}

const struct policy policy_sites = {.pick = pick, .perform = perform};
