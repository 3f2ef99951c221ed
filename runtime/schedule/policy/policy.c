#include "runtime/schedule/policy/policy.h"

#include <string.h>

#include "runtime/base/arena.h"
#include "runtime/report/limit.h"

static const struct policy *const policies[POLICY_COUNT] = {
    [POLICY_RUN_ON] = &policy_run_on,     [POLICY_RANDOM] = &policy_random,
    [POLICY_PCT] = &policy_pct,           [POLICY_POS] = &policy_pos,
    [POLICY_SITES] = &policy_sites,       [POLICY_SURW] = &policy_surw,
    [POLICY_PERIODS] = &policy_periods,   [POLICY_DELAYS] = &policy_delays,
    [POLICY_REPLAY] = &policy_run_on, // Never asked: see schedule/replay.h.
    [POLICY_BRANCHES] = &policy_branches,
};

const struct policy *policy = &policy_run_on;
struct rng policy_rng;

void policy_begin(const struct plan *plan) {
    policy_rng.state = process_settings.seed;
    policy = policies[process_settings.policy];
    if (policy->begin)
        policy->begin(plan);
}

void policy_make_fair(void) {
    if (policy != &policy_pct && policy != &policy_sites)
        return;
    policy = &policy_random;
    process_settings.depth = 256;
}

const struct thread_list *policy_sample(struct thread *self, const struct thread_list *threads) {
    static uint64_t weighed;
    static struct thread_list sample;
    if (LIKELY(threads->count <= CROWD_THREADS) || (weighed += threads->count) <= CROWD_FREE_LOOKS)
        return threads;
    limit_reached_in_run(LIMIT_CROWDS);
    sample.count = 0;
    if (self)
        thread_list_append(&sample, self);
    for (unsigned at = rng_below(&policy_rng, threads->count); sample.count < CROWD_THREADS;
         at = at + 1 < threads->count ? at + 1 : 0)
        if (threads->items[at] != self)
            thread_list_append(&sample, threads->items[at]);
    return &sample;
}

struct thread *policy_highest(struct thread *const *ready, unsigned count) {
    struct thread *best = ready[0];
    for (unsigned i = 1; i < count; i++)
        if (ready[i]->priority > best->priority)
            best = ready[i];
    return best;
}

struct thread *policy_unstarted(struct thread *const *ready, unsigned count) {
    if (process_settings.seed % 8 == 0)
        return NULL;
    struct thread *chosen = NULL;
    uint32_t seen = 0;
    for (unsigned i = 0; i < count; i++)
        if (ready[i]->intent.operation == OP_START && rng_one_in(&policy_rng, ++seen))
            chosen = ready[i];
    return chosen;
}

struct plan_share *policy_shares(const struct plan *plan, unsigned *count) {
    *count = plan->share_count < PLAN_MAX_SHARES ? plan->share_count : PLAN_MAX_SHARES;
    size_t size = *count * sizeof *plan->shares;
    return memcpy(arena_allocate(size), plan->shares, size);
}
