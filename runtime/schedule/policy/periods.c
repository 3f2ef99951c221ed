// PERIOD's executor (Wen et al., ICSE 2022): each period lets one thread pass a number of key
// points (accesses and locks), and after the last one all threads run freely, here as a random
// walk. The paper uses Linux's deadline scheduler, and so real time; here a period ends when its
// key points are done, or its thread ends or finds a lock taken. While that thread waits for
// anything else, those that have no period run, since one of them may have its work to hand out.
#include "runtime/process.h"
#include "runtime/report/trace_writer.h"
#include "runtime/schedule/policy/policy.h"
#include "runtime/schedule/queue.h"
#include "runtime/schedule/scheduler.h"

static struct plan_share *periods;
static unsigned period_count, current;
static const struct thread *passed_over;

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

// Another thread goes on in the period of `owner`, which may not exist yet.
static void pass_over(const struct thread *owner) {
    if (!owner || owner->state == THREAD_ENDED || owner->state == THREAD_HELD)
        return;
    if (owner->state != THREAD_BLOCKED || owner->wait->deadline_ns != WAIT_NEVER ||
        thread_waits_outside(owner))
        passed_over = owner;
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
        pass_over(owner);
        if (helper && owner->state != THREAD_ENDED && !waits_for_lock(owner))
            return helper;
    }
    bool stays = self && !rng_one_in(&policy_rng, process_settings.depth);
    return stays ? self : ready[rng_below(&policy_rng, count)];
}

// A thread's `quota` counts its key points.
static void perform(struct thread *self) {
    if (!is_key_point(&self->intent) || thread_is_alone())
        return;
    self->quota++;
    unsigned due = current;
    while (due < period_count && !periods[due].count)
        due++;
    if (due == period_count)
        return;
    if (periods[due].thread != self->key)
        pass_over(thread_by_key(periods[due].thread));
    else if (due == current)
        periods[due].count--;
}

static void finish(void) {
    for (unsigned i = 0; i < threads_all.count; i++) {
        const struct thread *thread = threads_all.items[i];
        bool stands_at_one = thread != scheduler_holder && is_key_point(&thread->intent);
        struct trace_key_points record = {.thread = thread->key,
                                          .count = (uint32_t)thread->quota + stands_at_one,
                                          .was_passed_over = thread == passed_over};
        trace_write(TRACE_KEY_POINTS, &record, sizeof record);
    }
}

const struct policy policy_periods = {
    .begin = begin, .pick = pick, .perform = perform, .finish = finish};
