#include "runtime/choosers/search.h"

#include <limits.h>

#include "runtime/base/mix.h"
#include "runtime/base/run.h"
#include "runtime/choosers/breakpoint.h"
#include "runtime/choosers/hurry.h"
#include "runtime/choosers/idle.h"
#include "runtime/choosers/policy/policy.h"
#include "runtime/choosers/stale.h"
#include "runtime/choosers/usual.h"
#include "runtime/core/choose.h"
#include "runtime/core/clock.h"
#include "runtime/core/polling.h"
#include "runtime/core/queue.h"
#include "runtime/core/scheduler.h"
#include "runtime/core/standing.h"
#include "runtime/core/wait.h"

enum {
    STARVED_LEAD = 512,       // Points in a row for a starved thread: a 32nd of the time it waited.
    PRIORITY_STEPS = 1 << 16, // Four turns of fairness have not ended the run by then.
    FREE_DECISIONS = 2048,    // Small tests make fewer. After these, the policy is asked
    DECISIONS_PER_ODDS = 128, // ever more rarely, so that switches grow with the root of the steps.
    // Often enough to happen in a test of a few dozen points, and seldom enough that it gets on.
    EARLY_TIMER_ODDS = 6,
    SPURIOUS_WAKE_ODDS = 12,
    PROMPT_EXIT_ODDS = 8,    // Most bugs need the other threads to run, and a few need them not to.
    FREE_SPURIOUS_WAKES = 4, // Each later one is four times rarer than the last.
};

struct favour {
    struct task *task;
    uint16_t choices;
};

static struct {
    struct favour favours[2];
    struct task_list working;
    struct rng rng;
    unsigned spurious_wakes;
    uint64_t first_step; // These two are 0, or as at the anchor.
    uint32_t first_handover;
} search;

static bool has_favours(void) { return search.favours[0].choices || search.favours[1].choices; }

// A favour runs out even while its thread is the only one ready.
static void update_least_ready(void) {
    chooser.least_ready = has_favours() ? 0 : steering.policy == &policy_run_on ? UINT_MAX : 2;
}

void search_reset(void) {
    search.rng.state = steering.seed ^ 0x636f6e7a7aULL;
    search.first_handover = 0;
    search_favour(NULL, 0, NULL, 0);
}

void search_pass_anchor(void) {
    search.first_step = scheduler.steps;
    search.first_handover = choices.handovers;
}

void search_favour(struct task *first, uint16_t lead, struct task *second, uint16_t follow) {
    search.favours[0] = (struct favour){first, lead};
    search.favours[1] = (struct favour){second, follow};
    update_least_ready();
}

static OUT_OF_LINE struct task *favourite(void) {
    for (struct favour *favour = search.favours; favour < search.favours + 2; favour++) {
        if (!favour->choices || !task_has_work(favour->task))
            continue;
        if (favour->choices != PLAN_FOREVER)
            favour->choices--;
        update_least_ready();
        return favour->task;
    }
    return NULL;
}

static bool is_time_for_spurious_wake(void) {
    uint64_t odds = SPURIOUS_WAKE_ODDS;
    if (search.spurious_wakes >= FREE_SPURIOUS_WAKES)
        odds <<= 2 * (search.spurious_wakes - FREE_SPURIOUS_WAKES + 1);
    return odds <= UINT32_MAX && rng_one_in(&search.rng, (uint32_t)odds);
}

static struct task *wake_spuriously(const struct task *self) {
    struct task *chosen = NULL;
    uint32_t seen = 0;
    for (unsigned i = 0; i < tasks.live.count; i++) {
        struct task *task = tasks.live.items[i];
        if (task != self && task->state == TASK_BLOCKED &&
            (task->wait->flags & WAIT_MAY_BE_SPURIOUS) && rng_one_in(&search.rng, ++seen))
            chosen = task;
    }
    if (chosen) {
        search.spurious_wakes++;
        chosen->wait->woke_spuriously = true;
        queue_set_state(chosen, TASK_READY);
    }
    return chosen;
}

static struct task *as_before(struct task *self) {
    if (task_has_work(self))
        return self;
    const struct decision *expected = standing_expected(&choices.standing, self);
    return expected ? task_by_key(expected->next) : NULL;
}

static OUT_OF_LINE struct task *ask_policy(struct task *self) {
    // Switches cost real time, and new decisions cost room in the witness. So a long run asks ever
    // more rarely.
    uint32_t handovers = choices.handovers - search.first_handover;
    if (handovers > FREE_DECISIONS) {
        struct task *usual = as_before(self);
        if (usual && task_has_work(usual) &&
            !rng_one_in(&search.rng, handovers / DECISIONS_PER_ODDS))
            return usual;
    }
    const struct task_list *options = &queue.ready;
    if (polling.count) {
        search.working.count = 0;
        for (unsigned i = 0; i < queue.ready.count; i++)
            if (task_has_work(queue.ready.items[i]))
                task_list_append(&search.working, queue.ready.items[i]);
        options = &search.working;
    }
    if (options->count == 1)
        return options->items[0];
    self = task_has_work(self) ? self : NULL;
    if (UNLIKELY(options->count > CROWD_TASKS) && !steering.policy->is_blind)
        options = policy_sample(self, options);
    return steering.policy->pick(self, options->items, options->count);
}

static struct task *next_plainly(struct task *self) {
    struct task *next = UNLIKELY(has_favours()) ? favourite() : NULL;
    if (next)
        return next;
    return queue.ready.count == 1 || steering.policy == &policy_run_on ? self : ask_policy(self);
}

// False if the running thread is sure to be chosen, which spares a lone thread the asking.
static bool wants_say(__attribute__((unused)) const struct task *self, enum offer offer) {
    if (offer != OFFER_TURN)
        return false;
    if (queue.ready.count > 1 || has_favours())
        return true;
    return (tasks.live.count > 1 || tasks.expects_handlers) &&
           (plan_has(PLAN_EARLY_TIMERS | PLAN_SPURIOUS_WAKES) || hurry_is_overdue());
}

static void adopt_policy(void) {
    chooser.arrive = steering.policy->arrive;
    chooser.perform = steering.policy->perform;
    update_least_ready();
}

static struct handover next_in_full(struct task *self, enum offer offer) {
    if (UNLIKELY(plan_has(PLAN_EARLY_TIMERS)) && rng_one_in(&search.rng, EARLY_TIMER_ODDS)) {
        uint64_t deadline_ns = queue_earliest_deadline();
        if (deadline_ns != WAIT_NEVER && queue_may_stall_until(deadline_ns))
            queue_advance_clock(deadline_ns);
    }
    if (UNLIKELY(plan_has(PLAN_SPURIOUS_WAKES)) && is_time_for_spurious_wake()) {
        struct task *woken = wake_spuriously(self);
        if (woken)
            return (struct handover){.next = woken, .is_spurious = true};
    }

    if (offer == OFFER_FAIR || UNLIKELY(hurry_is_overdue()))
        hurry_consider();
    idle_until_runnable();
    struct task *next = NULL;
    if (offer == OFFER_FAIR) {
        next = usual_longest_waiting(false);
        if (scheduler.steps - search.first_step > PRIORITY_STEPS) {
            policy_make_fair();
            adopt_policy();
        }
        if (next != self)
            search_favour(next, STARVED_LEAD, NULL, 0);
    } else if (queue.ready.count == polling.count) {
        next = usual_longest_waiting(false);
    } else if (!(next = favourite())) {
        next = ask_policy(self);
    }
    return (struct handover){.next = next};
}

// Most plans let the other threads get as far as they can.
static void before_exit(struct task *self) {
    if (mix(steering.seed, 2) % PROMPT_EXIT_ODDS)
        breakpoints_hold(self);
}

void search_begin(void) {
    chooser = (struct chooser){
        .pick = stale_pick,
        .next = next_in_full,
        .wants_say = wants_say,
        .next_plainly = plan_has(PLAN_EARLY_TIMERS | PLAN_SPURIOUS_WAKES) ? NULL : next_plainly,
        .reach = breakpoints_arrive,
        .before_exit = before_exit,
        .now_and_then = breakpoints_release_overdue};
    adopt_policy();
    breakpoints_seed(steering.seed);
    search_reset();
}

void search_carry(struct carry *carry) {
    CARRY(carry, search.rng);
    CARRY(carry, search.spurious_wakes);
    for (struct favour *favour = search.favours; favour < search.favours + 2; favour++) {
        uint64_t key = favour->choices ? favour->task->key : 0;
        CARRY(carry, key);
        CARRY(carry, favour->choices);
        favour->task = task_by_key(key);
        favour->choices = favour->task ? favour->choices : 0;
    }
    update_least_ready();
}
