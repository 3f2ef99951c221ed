// SURW (Zhao et al., ASPLOS 2025). The next interesting operation goes to a thread chosen with
// odds in proportion to how many it has left, which makes all their orders equally likely. The
// other threads run by random priorities, but stop before an interesting operation of their own.
//
// Interesting operations are those on the object `focus`, or all accesses and locks if it is 0.
#include "runtime/process.h"
#include "runtime/schedule/policy/policy.h"

static struct plan_share *shares; // What each thread has left, by the profile.
static unsigned share_count;
static uint64_t intended;
static uint64_t creator; // Of the newest thread.

static void choose_intended(void) {
    uint64_t total = 0;
    intended = 0;
    for (unsigned i = 0; i < share_count; i++) {
        const struct thread *thread = thread_by_key(shares[i].thread);
        if (!shares[i].count || (thread && thread->state == THREAD_ENDED))
            continue;
        total += shares[i].count;
        if (rng_next(&policy_rng) % total < shares[i].count)
            intended = shares[i].thread;
    }
}

static void begin(const struct plan *plan) {
    shares = policy_shares(plan, &share_count);
    choose_intended();
}

static bool is_interesting(const struct intent *intent) {
    bool is_access = intent->operation >= OP_READ && intent->operation <= OP_LOCK_SHARED;
    return is_access && (!process_settings.focus || intent->object == process_settings.focus);
}

static uint64_t left_for(const struct thread *thread) {
    for (unsigned i = 0; i < share_count; i++)
        if (shares[i].thread == thread->key)
            return shares[i].count;
    return 0;
}

static void arrive(struct thread *thread) {
    if (!thread->priority || rng_one_in(&policy_rng, process_settings.depth))
        thread->priority = rng_next(&policy_rng);
}

static struct thread *pick(__attribute__((unused)) struct thread *self, struct thread *const *ready,
                           unsigned count) {
    // A creator stands in for the threads that it has yet to make.
    uint64_t due = intended && !thread_by_key(intended) ? creator : intended;
    struct thread *chosen = NULL;
    for (unsigned i = 0; i < count; i++)
        if ((ready[i]->key == due || !is_interesting(&ready[i]->intent)) &&
            (!chosen || ready[i]->priority > chosen->priority))
            chosen = ready[i];
    if (chosen)
        return chosen;
    // The intended thread is blocked: weigh those that can go.
    uint64_t total = 0;
    for (unsigned i = 0; i < count; i++) {
        uint64_t weight = left_for(ready[i]) * 4 + 1;
        total += weight;
        if (rng_next(&policy_rng) % total < weight)
            chosen = ready[i];
    }
    return chosen;
}

static void perform(struct thread *self) {
    if (self->intent.operation == OP_CREATE)
        creator = self->key;
    bool ends_intended = self->intent.operation == OP_EXIT && self->key == intended;
    if (ends_intended || (is_interesting(&self->intent) && !thread_is_alone())) {
        for (unsigned i = 0; i < share_count; i++)
            if (shares[i].thread == self->key && shares[i].count)
                shares[i].count = ends_intended ? 0 : shares[i].count - 1;
        choose_intended();
    }
}

const struct policy policy_surw = {
    .begin = begin, .arrive = arrive, .pick = pick, .perform = perform};
