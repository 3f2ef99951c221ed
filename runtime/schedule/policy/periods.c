// PERIOD's executor (Wen et al., ICSE 2022): each period lets one thread pass a number of key
// points (accesses and locks). The paper uses Linux's deadline scheduler, and so real time; here a
// period ends when its key points are done, or its thread blocks or ends.
#include "runtime/schedule/policy/policy.h"

static struct plan_share *periods;
static unsigned period_count, current;

static void begin(const struct plan *plan) { periods = policy_shares(plan, &period_count); }

static bool is_key_point(const struct intent *intent) {
    return intent->operation >= OP_READ && intent->operation <= OP_LOCK_SHARED;
}

static struct thread *pick(struct thread *self, struct thread *const *ready, unsigned count) {
    // What lies between key points needs no period; threads get created and started that way.
    if (self && !is_key_point(&self->intent) && self->intent.operation != OP_EXIT)
        return self;
    struct thread *oldest = ready[0];
    for (unsigned i = 0; i < count; i++) {
        if (!is_key_point(&ready[i]->intent) && ready[i]->intent.operation != OP_EXIT)
            return ready[i];
        if (ready[i]->number < oldest->number)
            oldest = ready[i];
    }
    for (; current < period_count; current++) {
        if (!periods[current].count)
            continue;
        for (unsigned i = 0; i < count; i++)
            if (ready[i]->key == periods[current].thread)
                return ready[i];
        if (!thread_by_key(periods[current].thread))
            return oldest; // Not created yet.
    }
    return self ? self : oldest;
}

static void perform(struct thread *self) {
    if (current < period_count && periods[current].thread == self->key && periods[current].count &&
        is_key_point(&self->intent) && !thread_is_alone())
        periods[current].count--;
}

const struct policy policy_periods = {.begin = begin, .pick = pick, .perform = perform};
