#include "runtime/choosers/policy/policy.h"

#include <string.h>

#include "runtime/base/run.h"
#include "runtime/log/limit.h"
#include "runtime/memory/arena.h"

enum {
    FAIR_SWITCH_ODDS =
        256,             // A switch costs about 64 points, so this slows a long run by a quarter.
    LATE_START_ODDS = 8, // Few bugs need a thread to start late, but some do.
};

static const struct policy *const policies[POLICY_COUNT] = {
    [POLICY_RUN_ON] = &policy_run_on,     [POLICY_RANDOM] = &policy_random,
    [POLICY_PCT] = &policy_pct,           [POLICY_POS] = &policy_pos,
    [POLICY_SITES] = &policy_sites,       [POLICY_SURW] = &policy_surw,
    [POLICY_PERIODS] = &policy_periods,   [POLICY_DELAYS] = &policy_delays,
    [POLICY_REPLAY] = &policy_run_on, // Never asked: see choosers/replay.h.
    [POLICY_BRANCHES] = &policy_branches,
    [POLICY_SCRIPT] = &policy_run_on, // Once the script has ended.
};

struct steering steering = {.policy = &policy_run_on};

void policy_begin(const struct plan *plan) {
    steering = (struct steering){
        .policy = policies[plan->policy < POLICY_COUNT ? plan->policy : POLICY_RUN_ON],
        .seed = plan->seed,
        .focus = plan->focus,
        .depth = plan->depth,
        .length = plan->length,
        .rng = {plan->seed}};
    if (steering.policy->begin)
        steering.policy->begin(plan);
}

void policy_make_fair(void) {
    if (steering.policy != &policy_pct && steering.policy != &policy_sites)
        return;
    steering.policy = &policy_random;
    steering.depth = FAIR_SWITCH_ODDS;
}

const struct task_list *policy_sample(struct task *self, const struct task_list *threads) {
    static uint64_t weighed;
    static struct task_list sample;
    if (LIKELY(threads->count <= CROWD_TASKS) || (weighed += threads->count) <= CROWD_FREE_LOOKS)
        return threads;
    limit_reached_in_run(LIMIT_CROWDS);
    sample.count = 0;
    if (self)
        task_list_append(&sample, self);
    for (unsigned at = rng_below(&steering.rng, threads->count); sample.count < CROWD_TASKS;
         at = at + 1 < threads->count ? at + 1 : 0)
        if (threads->items[at] != self)
            task_list_append(&sample, threads->items[at]);
    return &sample;
}

struct task *policy_highest(struct task *const *ready, unsigned count) {
    struct task *best = ready[0];
    for (unsigned i = 1; i < count; i++)
        if (task_policy(ready[i])->priority > task_policy(best)->priority)
            best = ready[i];
    return best;
}

struct task *policy_unstarted(struct task *const *ready, unsigned count) {
    if (steering.seed % LATE_START_ODDS == 0)
        return NULL;
    struct task *chosen = NULL;
    uint32_t seen = 0;
    for (unsigned i = 0; i < count; i++)
        if (ready[i]->intent.operation == OP_START && rng_one_in(&steering.rng, ++seen))
            chosen = ready[i];
    return chosen;
}

struct plan_share *policy_shares(const struct plan *plan, unsigned *count) {
    *count = at_most(plan->share_count, PLAN_MAX_SHARES);
    size_t size = *count * sizeof *plan->shares;
    return memcpy(arena_allocate(size), plan->shares, size);
}
