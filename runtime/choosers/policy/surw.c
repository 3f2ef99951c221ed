// SURW (Zhao et al., ASPLOS 2025). The next interesting operation goes to a thread chosen with
// odds in proportion to how many it has left, which makes all their orders equally likely. The
// other threads run by random priorities, but stop before an interesting operation of their own.
//
// Interesting operations are those on the object `focus`, or all accesses and locks if it is 0.
#include "runtime/choosers/policy/policy.h"

static struct {
    struct plan_share *shares; // What each thread has left, by the profile.
    unsigned share_count;
    uint64_t intended;
    uint64_t creator; // Of the newest thread.
} surw;

static void choose_intended(void) {
    uint64_t total = 0;
    surw.intended = 0;
    for (unsigned i = 0; i < surw.share_count; i++) {
        const struct task *task = task_by_key(surw.shares[i].thread);
        if (!surw.shares[i].count || (task && task->state == TASK_ENDED))
            continue;
        total += surw.shares[i].count;
        if (rng_next(&steering.rng) % total < surw.shares[i].count)
            surw.intended = surw.shares[i].thread;
    }
}

static void begin(const struct plan *plan) {
    surw.shares = policy_shares(plan, &surw.share_count);
    choose_intended();
}

static bool is_interesting(const struct intent *intent) {
    bool is_access = intent->operation >= OP_READ && intent->operation <= OP_LOCK_SHARED;
    return is_access && (!steering.focus || intent->object == steering.focus);
}

static uint64_t left_for(const struct task *task) {
    for (unsigned i = 0; i < surw.share_count; i++)
        if (surw.shares[i].thread == task->key)
            return surw.shares[i].count;
    return 0;
}

static void arrive(struct task *task) {
    if (!task_policy(task)->priority || rng_one_in(&steering.rng, steering.depth))
        task_policy(task)->priority = rng_next(&steering.rng);
}

static struct task *pick(__attribute__((unused)) struct task *self, struct task *const *ready,
                         unsigned count) {
    // A creator stands in for the threads that it has yet to make.
    uint64_t due = surw.intended && !task_by_key(surw.intended) ? surw.creator : surw.intended;
    struct task *chosen = NULL;
    for (unsigned i = 0; i < count; i++)
        if ((ready[i]->key == due || !is_interesting(&ready[i]->intent)) &&
            (!chosen || task_policy(ready[i])->priority > task_policy(chosen)->priority))
            chosen = ready[i];
    if (chosen)
        return chosen;
    // The intended thread is blocked: weigh those that can go.
    uint64_t total = 0;
    for (unsigned i = 0; i < count; i++) {
        uint64_t weight = left_for(ready[i]) * 4 + 1;
        total += weight;
        if (rng_next(&steering.rng) % total < weight)
            chosen = ready[i];
    }
    return chosen;
}

static void perform(struct task *self) {
    if (self->intent.operation == OP_CREATE)
        surw.creator = self->key;
    bool ends_intended = self->intent.operation == OP_EXIT && self->key == surw.intended;
    if (ends_intended || (is_interesting(&self->intent) && !task_is_alone())) {
        for (unsigned i = 0; i < surw.share_count; i++)
            if (surw.shares[i].thread == self->key && surw.shares[i].count)
                surw.shares[i].count = ends_intended ? 0 : surw.shares[i].count - 1;
        choose_intended();
    }
}

const struct policy policy_surw = {
    .begin = begin, .arrive = arrive, .pick = pick, .perform = perform};
