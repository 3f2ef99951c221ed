#include "runtime/schedule/choice.h"

#include "runtime/process.h"
#include "runtime/schedule/idle.h"
#include "runtime/schedule/policy/policy.h"
#include "runtime/schedule/polling.h"
#include "runtime/schedule/queue.h"
#include "runtime/schedule/scheduler.h"
#include "runtime/schedule/standing.h"

enum {
    STARVED_LEAD = 512, // Points that a starved thread gets in a row.
    PRIORITY_STEPS = 1 << 16,
    FREE_DECISIONS = 2048,
    EARLY_TIMER_ODDS = 6,
    SPURIOUS_WAKE_ODDS = 12,
    FREE_SPURIOUS_WAKES = 4, // Each later one is four times rarer than the last.
};

static struct favour {
    struct thread *thread;
    uint16_t choices;
} favours[2];

static struct thread_list working;
static struct rng rng;
static unsigned spurious_wakes;

void choice_begin(void) {
    rng.state = process_settings.seed ^ 0x636f6e7a7aULL;
    choice_favour(NULL, 0, NULL, 0);
}

void choice_favour(struct thread *first, uint16_t lead, struct thread *second, uint16_t follow) {
    favours[0] = (struct favour){first, lead};
    favours[1] = (struct favour){second, follow};
}

static bool has_work(const struct thread *thread) {
    return thread->state == THREAD_READY && !thread->polling.is_polling;
}

static OUT_OF_LINE struct thread *favourite(void) {
    for (struct favour *favour = favours; favour < favours + 2; favour++) {
        if (!favour->choices || !has_work(favour->thread))
            continue;
        if (favour->choices != PLAN_FOREVER)
            favour->choices--;
        return favour->thread;
    }
    return NULL;
}

static struct thread *longest_waiting(bool must_have_work) {
    struct thread *best = NULL;
    for (unsigned i = 0; i < queue_ready.count; i++) {
        struct thread *thread = queue_ready.items[i];
        if (must_have_work && !has_work(thread))
            continue;
        if (!best || thread->last_ran_step < best->last_ran_step ||
            (thread->last_ran_step == best->last_ran_step && thread->number < best->number))
            best = thread;
    }
    return best;
}

static void await_runnable(void) {
    if (queue_ready.count && queue_ready.count == polling_count)
        idle_while_polling();
    while (!queue_ready.count)
        idle_while_blocked();
}

struct thread *choice_by_default(struct thread *self, enum offer offer) {
    if (has_work(self) && offer != OFFER_FAIR)
        return self;
    await_runnable();
    return longest_waiting(offer != OFFER_FAIR && queue_ready.count > polling_count);
}

static bool is_time_for_spurious_wake(void) {
    uint64_t odds = SPURIOUS_WAKE_ODDS;
    if (spurious_wakes >= FREE_SPURIOUS_WAKES)
        odds <<= 2 * (spurious_wakes - FREE_SPURIOUS_WAKES + 1);
    return odds <= UINT32_MAX && rng_one_in(&rng, (uint32_t)odds);
}

static struct thread *wake_spuriously(const struct thread *self) {
    struct thread *chosen = NULL;
    uint32_t seen = 0;
    for (unsigned i = 0; i < threads_live.count; i++) {
        struct thread *thread = threads_live.items[i];
        if (thread != self && thread->state == THREAD_BLOCKED &&
            (thread->wait->flags & WAIT_MAY_BE_SPURIOUS) && rng_one_in(&rng, ++seen))
            chosen = thread;
    }
    if (chosen) {
        spurious_wakes++;
        chosen->wait->woke_spuriously = true;
        queue_set_state(chosen, THREAD_READY);
    }
    return chosen;
}

static struct thread *usual_next(struct thread *self) {
    if (has_work(self))
        return self;
    const struct decision *expected = standing_expected(&standing_recorded, self);
    return expected ? thread_by_key(expected->next) : NULL;
}

static OUT_OF_LINE struct thread *ask_policy(struct thread *self) {
    // Switches cost real time, and new decisions cost room in the witness. So a long run asks ever
    // more rarely.
    if (scheduler_decisions > FREE_DECISIONS) {
        struct thread *usual = usual_next(self);
        if (usual && has_work(usual) && !rng_one_in(&rng, scheduler_decisions / 128))
            return usual;
    }
    const struct thread_list *options = &queue_ready;
    if (polling_count) {
        working.count = 0;
        for (unsigned i = 0; i < queue_ready.count; i++)
            if (has_work(queue_ready.items[i]))
                thread_list_append(&working, queue_ready.items[i]);
        options = &working;
    }
    if (options->count == 1)
        return options->items[0];
    self = has_work(self) ? self : NULL;
    if (UNLIKELY(options->count > CROWD_THREADS) && !policy->is_blind)
        options = policy_sample(self, options);
    return policy->pick(self, options->items, options->count);
}

bool choice_is_plain(const struct thread *self) {
    return has_work(self) && !plan_has(PLAN_EARLY_TIMERS | PLAN_SPURIOUS_WAKES);
}

struct thread *choice_make_plain(struct thread *self) {
    struct thread *next = UNLIKELY(favours[0].choices | favours[1].choices) ? favourite() : NULL;
    if (next)
        return next;
    return queue_ready.count == 1 || policy == &policy_run_on ? self : ask_policy(self);
}

bool choice_is_open(void) {
    if (queue_ready.count > 1 || favours[0].choices || favours[1].choices)
        return true;
    return threads_live.count > 1 && (plan_has(PLAN_EARLY_TIMERS) || plan_has(PLAN_SPURIOUS_WAKES));
}

struct choice choice_make(struct thread *self, enum offer offer) {
    if (UNLIKELY(plan_has(PLAN_EARLY_TIMERS)) && rng_one_in(&rng, EARLY_TIMER_ODDS)) {
        uint64_t deadline_ns = queue_earliest_deadline();
        if (deadline_ns != WAIT_NEVER && queue_may_stall_until(deadline_ns))
            queue_advance_clock(deadline_ns);
    }
    if (UNLIKELY(plan_has(PLAN_SPURIOUS_WAKES)) && is_time_for_spurious_wake()) {
        struct thread *woken = wake_spuriously(self);
        if (woken)
            return (struct choice){.next = woken, .is_spurious = true};
    }

    await_runnable();
    struct thread *next = NULL;
    if (offer == OFFER_FAIR) {
        next = longest_waiting(false);
        if (scheduler_steps > PRIORITY_STEPS)
            policy_make_fair();
        if (next != self)
            choice_favour(next, STARVED_LEAD, NULL, 0);
    } else if (queue_ready.count == polling_count) {
        next = longest_waiting(false);
    } else if (!(next = favourite())) {
        next = ask_policy(self);
    }
    return (struct choice){.next = next};
}
