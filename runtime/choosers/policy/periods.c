// PERIOD's executor (Wen et al., ICSE 2022): each period lets one thread pass a number of key
// points (accesses and locks), and after the last one all threads run freely, here as a random
// walk. The paper uses Linux's deadline scheduler, and so real time; here a period ends when its
// key points are done, or its thread ends or finds a lock taken. While that thread waits for
// anything else, those that have no period run, since one of them may have its work to hand out.
#include "runtime/choosers/policy/policy.h"
#include "runtime/core/clock.h"
#include "runtime/core/queue.h"
#include "runtime/core/scheduler.h"
#include "runtime/log/trace_writer.h"

static struct {
    struct plan_share *items;
    unsigned count;
    const struct task *passed_over;
} periods;

static void begin(const struct plan *plan) { periods.items = policy_shares(plan, &periods.count); }

static bool is_over(unsigned period) {
    return periods.items[period].count <= (period == steering.stage ? steering.steps_in_stage : 0);
}

static bool is_key_point(const struct intent *intent) {
    return intent->operation >= OP_READ && intent->operation <= OP_LOCK_SHARED;
}

static bool waits_for_lock(const struct task *task) {
    return task->intent.operation == OP_LOCK || task->intent.operation == OP_LOCK_SHARED;
}

static bool has_period(const struct task *task) {
    for (unsigned i = 0; i < periods.count; i++)
        if (periods.items[i].thread == task->key)
            return true;
    return false;
}

// Another thread goes on in the period of `owner`, which may not exist yet.
static void pass_over(const struct task *owner) {
    if (!owner || owner->state == TASK_ENDED || owner->state == TASK_HELD)
        return;
    if (owner->state != TASK_BLOCKED || owner->wait->deadline_ns != WAIT_NEVER ||
        task_waits_outside(owner))
        periods.passed_over = owner;
}

static struct task *older(struct task *one, struct task *other) {
    return one && one->number < other->number ? one : other;
}

static struct task *pick(struct task *self, struct task *const *ready, unsigned count) {
    // What lies between key points needs no period; threads get created and started that way.
    if (self && !is_key_point(&self->intent) && self->intent.operation != OP_EXIT)
        return self;
    struct task *oldest = NULL;
    struct task *helper = NULL;
    for (unsigned i = 0; i < count; i++) {
        if (!is_key_point(&ready[i]->intent) && ready[i]->intent.operation != OP_EXIT)
            return ready[i];
        oldest = older(oldest, ready[i]);
        if (!has_period(ready[i]))
            helper = older(helper, ready[i]);
    }
    for (; steering.stage < periods.count; steering.stage++, steering.steps_in_stage = 0) {
        if (is_over(steering.stage))
            continue;
        for (unsigned i = 0; i < count; i++)
            if (ready[i]->key == periods.items[steering.stage].thread)
                return ready[i];
        const struct task *owner = task_by_key(periods.items[steering.stage].thread);
        if (!owner)
            return oldest; // Not created yet.
        pass_over(owner);
        if (helper && owner->state != TASK_ENDED && !waits_for_lock(owner))
            return helper;
    }
    bool stays = self && !rng_one_in(&steering.rng, steering.depth);
    return stays ? self : ready[rng_below(&steering.rng, count)];
}

// A thread's `quota` counts its key points.
static void perform(struct task *self) {
    if (!is_key_point(&self->intent) || task_is_alone())
        return;
    task_policy(self)->quota++;
    unsigned due = steering.stage;
    while (due < periods.count && is_over(due))
        due++;
    if (due == periods.count)
        return;
    if (periods.items[due].thread != self->key)
        pass_over(task_by_key(periods.items[due].thread));
    else if (due == steering.stage)
        steering.steps_in_stage++;
}

static void finish(void) {
    for (unsigned i = 0; i < tasks.all.count; i++) {
        const struct task *task = tasks.all.items[i];
        if (task->is_proxy || task->label > LABEL_NUMBER)
            continue;
        bool stands_at_one = task != scheduler.holder && is_key_point(&task->intent);
        struct trace_key_points record = {.thread = task->key,
                                          .count =
                                              (uint32_t)task_policy(task)->quota + stands_at_one,
                                          .was_passed_over = task == periods.passed_over};
        trace_write(TRACE_KEY_POINTS, &record, sizeof record);
    }
}

const struct policy policy_periods = {
    .begin = begin, .pick = pick, .perform = perform, .finish = finish};
