#include "fuzzer/search/strategies/period_tally.h"

enum { MOST_FOLLOWED = 1 << 22 }; // Bounds memory, at 64 MiB.

void period_tally_clear(struct period_tally *tally) { key_set_clear(&tally->followed); }

static uint64_t hash_share(uint64_t hash, struct plan_share share) {
    return hash_roll(hash_roll(hash, share.thread), share.count);
}

static uint64_t schedule_of_plan(const struct plan *plan) {
    uint64_t hash = 0;
    for (uint32_t i = 0; i < plan->share_count; i++)
        hash = hash_share(hash, plan->shares[i]);
    return hash;
}

static uint64_t awaited_schedule(const struct period_tally *tally) {
    uint64_t hash = 0;
    for (unsigned i = 0; i < tally->bound; i++)
        hash = hash_share(hash, period_walk_share(&tally->walk, tally->bound, i));
    return hash;
}

static void walk_on(struct period_tally *tally, bool has_begun) {
    while (tally->bound <= MOST_PERIODS) {
        has_begun = period_walk_next(&tally->walk, tally->bound, has_begun);
        if (!has_begun)
            tally->bound++;
        else if (!key_set_has(&tally->followed, awaited_schedule(tally)))
            return;
    }
}

static void start_again(struct period_tally *tally) {
    tally->is_stuck = false;
    if (tally->walk.thread_count < 2)
        return;
    tally->bound = FEWEST_PERIODS;
    walk_on(tally, false);
}

// Returns true if the thread had more key points than in any run before.
static bool widen(struct period_tally *tally, const struct trace_key_points *seen) {
    struct period_walk *walk = &tally->walk;
    unsigned index = 0;
    while (index < walk->thread_count && walk->threads[index].key != seen->thread)
        index++;
    if (seen->count <= (index < walk->thread_count ? walk->threads[index].key_points : 0))
        return false;
    if (index == MOST_SLICED_THREADS) {
        tally->is_void = true;
        return false;
    }
    walk->threads[index] = (struct sliced_thread){seen->thread, seen->thread, seen->count};
    walk->thread_count = MAX(walk->thread_count, index + 1);
    return true;
}

// Whether the periods alone steered the run, at all the key points that are known. Only a check run
// shows that there are no others.
static bool is_plain(const struct period_tally *tally, const struct plan *plan) {
    return plan->policy == POLICY_PERIODS && !plan->breakpoint_count && !plan->fault_count &&
           (plan->flags & (PLAN_CHECK | PLAN_PROMOTE_ALL)) == PLAN_CHECK &&
           plan->promoted_count == tally->sites;
}

// A run that was killed lists no key points.
static bool was_followed(const struct observation *observation) {
    for (unsigned i = 0; i < observation->key_points.count; i++)
        if (((const struct trace_key_points *)observation->key_points.items[i])->was_passed_over)
            return false;
    return observation->key_points.count && !observation->run->is_loose &&
           !observation->run->refusal;
}

static uint64_t hash_input(GBytes *input) {
    return input ? hash_bytes(g_bytes_get_data(input, NULL), g_bytes_get_size(input)) : 0;
}

static void check_premises(struct period_tally *tally, const struct knowledge *knowledge,
                           const struct observation *observation) {
    uint64_t input = hash_input(observation->request->input);
    if (knowledge->runs == 1)
        tally->input = input;
    unsigned sites = knowledge->site_ranks.set.count;
    tally->is_void = input != tally->input || knowledge->options.workers > 1 ||
                     observation->run->processes > 1 || sites > PLAN_MAX_PROMOTED;
    if (sites == tally->sites)
        return;
    tally->sites = sites;
    key_set_empty(&tally->followed);
    start_again(tally);
}

void period_tally_observe(struct period_tally *tally, const struct knowledge *knowledge,
                          const struct observation *observation) {
    if (!tally->is_void)
        check_premises(tally, knowledge, observation);
    const struct plan *plan = observation->request->plan;
    if (tally->is_void || !is_plain(tally, plan))
        return;
    uint64_t schedule = schedule_of_plan(plan);
    bool is_awaited = period_tally_open_bound(tally) && schedule == awaited_schedule(tally);
    bool is_followed = was_followed(observation);
    if (is_followed && tally->followed.count < MOST_FOLLOWED)
        key_set_add(&tally->followed, schedule);
    bool has_widened = false;
    for (unsigned i = 0; i < observation->key_points.count; i++)
        has_widened |= widen(tally, observation->key_points.items[i]);
    if (has_widened)
        start_again(tally);
    else if (is_awaited && is_followed)
        walk_on(tally, true);
    else if (is_awaited)
        tally->is_stuck = true;
}

unsigned period_tally_open_bound(const struct period_tally *tally) {
    return tally->is_void || tally->is_stuck || tally->bound > MOST_PERIODS ? 0 : tally->bound;
}

unsigned period_tally_exhausted(const struct period_tally *tally) {
    return !tally->is_void && tally->bound > FEWEST_PERIODS ? tally->bound - 1 : 0;
}
