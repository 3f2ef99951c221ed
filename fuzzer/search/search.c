#include "fuzzer/search/search.h"

#include "common/format/plan_codec.h"
#include "fuzzer/search/allowance.h"
#include "fuzzer/search/faults.h"
#include "fuzzer/search/saved_state.h"
#include "fuzzer/search/strategy.h"

// A strategy's row number, plus one, is its plan.origin, which witnesses store: only append.
static const struct strategy *const strategies[] = {
    &strategy_conzzer, &strategy_period, &strategy_rff,     &strategy_pla,
    &strategy_krace,   &strategy_random, &strategy_pct,     &strategy_pos,
    &strategy_surw,    &strategy_sites,  &strategy_reverse, &strategy_states,
};

enum {
    STRATEGY_COUNT = G_N_ELEMENTS(strategies),
    PROBE_RUNS = 3,
    OPENING_RUNS = 24,
    // Runs for each recheck. The gap widens while costly checks show no new candidate; at its
    // widest they still have about a fifth of the time.
    LEAST_RECHECK_GAP = 4,
    MOST_RECHECK_GAP = 32,
    COSTLY_ACCESSES = 1 << 21,
    GAPS_PER_SAMPLE = 6, // Any run is a check run with these odds.
    MOST_RECHECKS = 32,
};

// How much a strategy's recent gains, and having leads, add to its share of the runs.
#define GAIN_MEMORY 0.9
#define GAIN_BONUS 4.0
#define LEAD_BONUS 11.0

struct member {
    bool is_used;
    void *state;
    double gain;   // The share of its recent runs that covered something new.
    double credit; // The runs that its weights have earned it, less those that it has had.
};

struct search {
    struct knowledge knowledge;
    struct observation observation;
    struct member members[STRATEGY_COUNT];
    struct allowance allowance;
    bool is_mix;
    struct faults *faults;  // NULL without --faults.
    GQueue rechecks;        // Packed explore runs that covered something new.
    unsigned code_rechecks; // Those at its head that took a new edge.
    unsigned recheck_gap;
    uint64_t plans, last_recheck;
    uint64_t strategy_seed; // Of the last plan that a strategy made, to know its run.
};

const char *const *search_strategy_names(void) {
    static const char *names[STRATEGY_COUNT + 1];
    for (unsigned i = 0; i < STRATEGY_COUNT; i++)
        names[i] = strategies[i]->name;
    return names;
}

const char *search_origin_name(const struct plan *plan) {
    return plan->origin - 1 < STRATEGY_COUNT ? strategies[plan->origin - 1]->name : "seed";
}

struct search *search_new(const struct search_options *options) {
    struct search *search = g_new0(struct search, 1);
    knowledge_init(&search->knowledge, options);
    observation_init(&search->observation);
    search->allowance = allowance_initial();
    search->is_mix = !options->strategy;
    search->recheck_gap = LEAST_RECHECK_GAP;
    for (unsigned i = 0; i < STRATEGY_COUNT; i++) {
        struct member *member = &search->members[i];
        member->is_used = search->is_mix || strcmp(options->strategy, strategies[i]->name) == 0;
        if (member->is_used && strategies[i]->create)
            member->state = strategies[i]->create();
    }
    if (options->faults)
        search->faults = faults_new();
    return search;
}

void search_free(struct search *search) {
    if (!search)
        return;
    for (unsigned i = 0; i < STRATEGY_COUNT; i++)
        if (search->members[i].state)
            strategies[i]->destroy(search->members[i].state);
    g_clear_pointer(&search->faults, faults_free);
    g_queue_clear_full(&search->rechecks, (GDestroyNotify)g_bytes_unref);
    observation_clear(&search->observation);
    knowledge_clear(&search->knowledge);
    g_free(search);
}

static unsigned row_of(const struct strategy *strategy) {
    unsigned row = 0;
    while (strategies[row] != strategy)
        row++;
    return row;
}

static double weight_of(const struct search *search, unsigned row) {
    const struct strategy *strategy = strategies[row];
    const struct member *member = &search->members[row];
    if (strategy->is_slow_to_pay && search->knowledge.runs < OPENING_RUNS)
        return 0;
    double promise = strategy->promise ? strategy->promise(member->state) : 0;
    return strategy->share * (1 + GAIN_BONUS * member->gain) * (1 + LEAD_BONUS * promise);
}

// Strategies take turns in proportion to their weights. A draw at random would now and then leave
// the one that finds the bug without a run for long.
static unsigned choose_in_mix(struct search *search) {
    // With nothing to enumerate yet, it starts every thread and then walks at random.
    if (!search->knowledge.runs)
        return row_of(&strategy_period);
    double weights[STRATEGY_COUNT];
    double total = 0;
    for (unsigned i = 0; i < STRATEGY_COUNT; i++)
        total += weights[i] = weight_of(search, i);
    struct member *members = search->members;
    unsigned chosen = row_of(&strategy_pos); // Its weight is never 0.
    for (unsigned i = 0; i < STRATEGY_COUNT; i++)
        members[i].credit += weights[i] / total;
    for (unsigned i = 0; i < STRATEGY_COUNT; i++)
        if (weights[i] > 0 && members[i].credit > members[chosen].credit)
            chosen = i;
    members[chosen].credit--;
    return chosen;
}

static unsigned choose_strategy(struct search *search) {
    if (search->is_mix)
        return choose_in_mix(search);
    unsigned row = 0;
    while (row + 1 < STRATEGY_COUNT && !search->members[row].is_used)
        row++;
    return row;
}

// Even when races are not reported, validating them puts racing accesses side by side, which
// brings out their consequences; it just gets fewer runs.
static bool is_time_to_validate(struct search *search) {
    static const double shares[] = {
        [CANDIDATES_TRIED] = 0.08, [CANDIDATES_UNTRIED] = 0.4, [CANDIDATES_PRESSING] = 0.85};
    struct knowledge *knowledge = &search->knowledge;
    double share = shares[candidates_urgency(knowledge->candidates)];
    if (!(knowledge->options.kinds & 1U << BUG_RACE))
        share = search->is_mix ? share / 16 : 0;
    return rng_fraction(&knowledge->rng) < share;
}

static bool take_recheck(struct search *search, struct proposal *proposal) {
    unsigned gap = search->code_rechecks ? LEAST_RECHECK_GAP : search->recheck_gap;
    if (!search->rechecks.length || search->plans - search->last_recheck < gap)
        return false;
    search->code_rechecks -= search->code_rechecks > 0;
    search->last_recheck = search->plans;
    g_autoptr(GBytes) packed = g_queue_pop_head(&search->rechecks);
    proposal_resume(proposal, packed);
    proposal->plan->flags |= PLAN_CHECK;
    return true;
}

static void propose(struct search *search, struct proposal *proposal) {
    struct knowledge *knowledge = &search->knowledge;
    struct plan *plan = proposal->plan;
    unsigned row = choose_strategy(search);
    strategies[row]->propose(search->members[row].state, knowledge, proposal);
    plan->origin = row + 1;
    search->strategy_seed = plan->seed;
    if (search->faults)
        faults_decorate(search->faults, &knowledge->rng, plan);
    // A long quarantine is slower, and moves addresses, so a recheck cannot add it.
    plan->flags &= ~(uint32_t)PLAN_LONG_QUARANTINE;
    if (knowledge->runs < 2 || rng_one_in(&knowledge->rng, GAPS_PER_SAMPLE * search->recheck_gap))
        plan->flags |= PLAN_CHECK | PLAN_LONG_QUARANTINE;
    // Validation may hold a thread past the stall limit, but what is found after it must not.
    for (uint32_t i = 0; i < plan->breakpoint_count; i++)
        plan->breakpoints[i].flags &= (uint16_t) ~(BREAKPOINT_UNHURRIED | BREAKPOINT_PRESSING);
}

GBytes *search_next(struct search *search, const struct plan *parent, struct plan *plan) {
    struct knowledge *knowledge = &search->knowledge;
    struct proposal proposal = {.parent = parent, .plan = plan};
    search->plans++;
    search->strategy_seed = 0;
    bool is_pressing = candidates_urgency(knowledge->candidates) == CANDIDATES_PRESSING;
    bool is_validation =
        is_time_to_validate(search) &&
        candidates_next(knowledge->candidates, &knowledge->rng, plan, &proposal.input);
    bool is_recheck = !is_validation && take_recheck(search, &proposal);
    if (!is_validation && !is_recheck)
        propose(search, &proposal);
    if (!is_recheck) // That must take the same schedule again.
        allowance_grant(&search->allowance, is_validation && is_pressing, plan);
    if (knowledge_is_small(knowledge))
        plan->flags |= PLAN_CHECK;
    else if (!is_validation) // Plans that descend from the probe would be slow for good.
        plan->flags &= ~(uint32_t)PLAN_PROMOTE_ALL;
    plan->max_stall_ns = knowledge->options.max_stall_ns;
    return proposal.input;
}

// New code goes to the front; a new interleaving of known code may be dropped.
static void queue_recheck(struct search *search, bool has_new_code) {
    if (search->rechecks.length >= MOST_RECHECKS) {
        if (!has_new_code)
            return;
        limit_count(LIMIT_RECHECKS, search->code_rechecks == search->rechecks.length);
        g_bytes_unref(g_queue_pop_tail(&search->rechecks));
    }
    GBytes *packed = observation_pack(&search->observation);
    if (!has_new_code) {
        g_queue_push_tail(&search->rechecks, packed);
        return;
    }
    bool has_new_edges = search->observation.new_edges > 0;
    g_queue_push_nth(&search->rechecks, packed, has_new_edges ? 0 : (gint)search->code_rechecks);
    search->code_rechecks = MIN(search->code_rechecks + has_new_edges, search->rechecks.length);
}

static void pace_rechecks(struct search *search, bool has_new_candidate) {
    if (has_new_candidate || search->observation.accesses < COSTLY_ACCESSES)
        search->recheck_gap = LEAST_RECHECK_GAP;
    else
        search->recheck_gap = MIN(2 * search->recheck_gap, MOST_RECHECK_GAP);
}

bool search_observe(struct search *search, const struct run_request *request,
                    const struct run *run) {
    struct knowledge *knowledge = &search->knowledge;
    struct observation *observation = &search->observation;
    const struct plan *plan = request->plan;
    observation_read(observation, request, run);
    knowledge_learn(knowledge, observation);
    allowance_observe(&search->allowance, observation);
    bool has_new_candidate = (observation->candidates.count || run->bugs) &&
                             candidates_observe(knowledge->candidates, request, run);
    bool has_new_code = observation->new_edges || observation->new_actions;
    bool has_gained = has_new_candidate || has_new_code || observation->new_pairs.count ||
                      observation->new_successions || observation->new_aliases;
    if (plan->flags & PLAN_CHECK)
        pace_rechecks(search, has_new_candidate);
    else if (has_gained)
        queue_recheck(search, has_new_code);
    if (search->faults)
        faults_observe(search->faults, observation);

    for (unsigned i = 0; i < STRATEGY_COUNT; i++) {
        struct member *member = &search->members[i];
        bool is_own = plan->origin == i + 1 && plan->seed == search->strategy_seed;
        if (member->is_used && strategies[i]->observe)
            strategies[i]->observe(member->state, knowledge, observation, is_own);
        if (is_own)
            member->gain = GAIN_MEMORY * member->gain + (1 - GAIN_MEMORY) * has_gained;
    }
    if (plan->seed == search->strategy_seed)
        search->strategy_seed = 0; // AFL++ repeats a run to calibrate it.
    return has_gained;
}

struct search_progress search_progress(const struct search *search) {
    const struct knowledge *knowledge = &search->knowledge;
    return (struct search_progress){.pairs = (uint64_t)knowledge->pairs.count
                                             << knowledge->pair_thinning,
                                    .candidates = candidates_unproven(knowledge->candidates),
                                    .exhausted_periods = knowledge->exhausted_periods,
                                    .is_probing = search->plans < PROBE_RUNS};
}

void search_conclude(const struct search *search) {
    const struct knowledge *knowledge = &search->knowledge;
    if (search->faults)
        limit_count(LIMIT_FAULTS, faults_untried(search->faults));
    if (!(knowledge->options.kinds & 1U << BUG_RACE))
        return;
    limit_count(LIMIT_UNTRIED, candidates_untried(knowledge->candidates));
    limit_count(LIMIT_RECHECKS, search->code_rechecks);
}

void search_list_candidates(const struct search *search, size_t limit, json_t *array) {
    candidates_list(search->knowledge.candidates, limit, array);
}

GBytes *search_export(const struct search *search) { return saved_state_write(&search->knowledge); }

bool search_merge(struct search *search, GBytes *state, GError **error) {
    return saved_state_read(&search->knowledge, state, error);
}
