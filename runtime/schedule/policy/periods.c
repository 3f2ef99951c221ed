// PERIOD's executor (Wen et al., ICSE 2022): each period lets one thread pass a number of key
// points (accesses and locks), and after the last one all threads run freely, here as a random
// walk. The paper uses Linux's deadline scheduler, and so real time; here a period ends when its
// key points are done, or its thread ends or finds a lock taken. While that thread waits for
// anything else, those that have no period run, since one of them may have its work to hand out.
#include "runtime/process.h"
#include "runtime/schedule/policy/policy.h"

static struct plan_share *periods;
static unsigned period_count, current;

static void begin(const struct plan *plan) { periods = policy_shares(plan, &period_count); }

static bool is_key_point(const struct intent *intent) {
    return intent->operation >= OP_READ && intent->operation <= OP_LOCK_SHARED;
}

static bool waits_for_lock(const struct thread *thread) {
    return thread->intent.operation == OP_LOCK || thread->intent.operation == OP_LOCK_SHARED;
}

static bool has_period(const struct thread *thread) {
    for (unsigned i = 0; i < period_count; i++)
        if (periods[i].thread == thread->key)
            return true;
    return false;
}

static struct thread *older(struct thread *one, struct thread *other) {
    return one && one->number < other->number ? one : other;
}

static struct thread *pick(struct thread *self, struct thread *const *ready, unsigned count) {
    // What lies between key points needs no period; threads get created and started that way.
    if (self && !is_key_point(&self->intent) && self->intent.operation != OP_EXIT)
        return self;
    struct thread *oldest = NULL;
    struct thread *helper = NULL;
    for (unsigned i = 0; i < count; i++) {
        if (!is_key_point(&ready[i]->intent) && ready[i]->intent.operation != OP_EXIT)
            return ready[i];
        oldest = older(oldest, ready[i]);
        if (!has_period(ready[i]))
            helper = older(helper, ready[i]);
    }
    for (; current < period_count; current++) {
        if (!periods[current].count)
            continue;
        for (unsigned i = 0; i < count; i++)
            if (ready[i]->key == periods[current].thread)
                return ready[i];
        const struct thread *owner = thread_by_key(periods[current].thread);
        if (!owner)
            return oldest; // Not created yet.
        if (helper && owner->state != THREAD_ENDED && !waits_for_lock(owner))
            return helper;
    }
    bool stays = self && !rng_one_in(&policy_rng, process_settings.depth);
    return stays ? self : ready[rng_below(&policy_rng, count)];
}

static void perform(struct thread *self) {
    if (current < period_count && periods[current].thread == self->key && periods[current].count &&
        is_key_point(&self->intent) && !thread_is_alone())
        periods[current].count--;
}

const struct policy policy_periods = {.begin = begin, .pick = pick, .perform = perform};
