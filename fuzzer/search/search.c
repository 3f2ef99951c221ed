#include "fuzzer/search/search.h"

#include "common/format/plan_codec.h"
#include "common/format/trace_reader.h"
#include "fuzzer/search/allowance.h"
#include "fuzzer/search/branching.h"
#include "fuzzer/search/faults.h"
#include "fuzzer/search/haste.h"
#include "fuzzer/search/knowledge/saved_state.h"
#include "fuzzer/search/mix.h"
#include "fuzzer/search/scenarios/scenarios.h"
#include "fuzzer/search/staleness.h"

enum {
    // The first runs show what is shared and how long a run is, so their inputs are not mutated.
    PROBE_RUNS = 3,
    // The first stops at every access, and the second shows what a usual check run costs.
    FIRST_CHECK_RUNS = 2,
    // Runs for each recheck. The gap widens while costly checks show no new candidate; at its
    // widest they still have about a fifth of the time.
    LEAST_RECHECK_GAP = 4,
    MOST_RECHECK_GAP = 32,
    COSTLY_ACCESSES = 1 << 21, // Below this, a check run is too short to be worth sparing.
    // A race need not show as new coverage, so any run is a check run once in this many gaps.
    GAPS_PER_SAMPLE = 6,
    MOST_RECHECKS = 32, // At the least gap, a full queue is 128 runs behind.
    // Validation gets this many times fewer runs when its proofs are not reported.
    UNREPORTED_VALIDATION_CUT = 16,
};

enum { LEAST_ERA_ODDS = 8, SLOW_BUG_TRIES = 3, TRIES_REMEMBERED = 16 };

struct search {
    struct knowledge knowledge;
    struct observation observation;
    struct mix *mix;
    struct allowance allowance;
    struct haste haste;
    struct branching *branching;
    bool may_branch;
    struct faults *faults;  // NULL without --faults.
    GQueue rechecks;        // Packed explore runs that covered something new.
    unsigned code_rechecks; // Those at its head that took a new edge.
    unsigned recheck_gap;
    uint64_t plans, last_recheck;
    double try_steps; // Of a typical try at a candidate.
    bool is_trying;
    uint64_t strategy_seed; // Of the last plan that a strategy made, to know its run.
    bool has_ended;         // Some run has.
    uint32_t seen;          // The enum hold_event of all runs.
    GQueue slow_runs;       // Packed runs whose bug came after a long hold, to try with short ones.
    struct key_map slow_bugs; // How often each such bug has been queued.
};

const char *const *search_strategy_names(void) { return mix_strategy_names; }

bool search_check_strategy(const char *names, GError **error) {
    return mix_check_names(names, error);
}

const char *search_origin_name(const struct plan *plan) {
    if (plan->policy == POLICY_SCRIPT)
        return "exhaustive";
    const char *name = plan_is_survey(plan) ? "survey" : mix_origin_name(plan);
    return name ? name : "seed";
}

struct search *search_new(const struct search_options *options) {
    struct search *search = g_new0(struct search, 1);
    knowledge_init(&search->knowledge, options);
    observation_init(&search->observation);
    search->allowance = allowance_initial();
    search->mix = mix_new(options->strategy);
    search->branching = branching_new(options);
    search->recheck_gap = LEAST_RECHECK_GAP;
    if (options->faults)
        search->faults = faults_new();
    return search;
}

void search_free(struct search *search) {
    if (!search)
        return;
    mix_free(search->mix);
    g_clear_pointer(&search->knowledge.scenarios, scenarios_free);
    branching_free(search->branching);
    g_clear_pointer(&search->faults, faults_free);
    g_queue_clear_full(&search->rechecks, (GDestroyNotify)g_bytes_unref);
    g_queue_clear_full(&search->slow_runs, (GDestroyNotify)g_bytes_unref);
    key_map_clear(&search->slow_bugs);
    observation_clear(&search->observation);
    knowledge_clear(&search->knowledge);
    g_free(search);
}

// Even when races are not reported, validating them puts racing accesses side by side, which
// brings out their consequences. A strategy that runs alone is then left to itself.
static bool is_time_to_validate(struct search *search) {
    // The likelier a try is to prove a race, the more of the runs it gets. None is 0 or 1: a later
    // try may still succeed, and the strategies must go on while candidates keep coming.
    static const double fractions[] = {
        [CANDIDATES_TRIED] = 0.08, [CANDIDATES_UNTRIED] = 0.4, [CANDIDATES_PRESSING] = 0.85};
    struct knowledge *knowledge = &search->knowledge;
    enum candidate_urgency urgency = candidates_urgency(knowledge->candidates);
    double fraction = fractions[urgency];
    // A hold in a spin lock lasts for hundreds of a harness's runs, each of which is a new test.
    if (knowledge->scenarios && urgency != CANDIDATES_PRESSING &&
        search->try_steps > knowledge->steps)
        fraction *= knowledge->steps / search->try_steps;
    if (!(knowledge->options.kinds & 1U << BUG_RACE))
        fraction = mix_has_several(search->mix) ? fraction / UNREPORTED_VALIDATION_CUT : 0;
    return rng_fraction(&knowledge->rng) < fraction;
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

static void shorten_holds(struct plan *plan) {
    for (uint32_t i = 0; i < plan->breakpoint_count; i++)
        plan->breakpoints[i].flags &= (uint16_t) ~(BREAKPOINT_UNHURRIED | BREAKPOINT_PRESSING);
}

static bool take_slow_bug(struct search *search, struct proposal *proposal) {
    g_autoptr(GBytes) packed = g_queue_pop_head(&search->slow_runs);
    if (!packed)
        return false;
    proposal_resume(proposal, packed);
    shorten_holds(proposal->plan);
    return true;
}

// A run in another era shares no set-up, so their number grows with the root of all runs.
static unsigned choose_era(struct knowledge *knowledge) {
    uint32_t odds = (uint32_t)LEAST_ERA_ODDS << g_bit_storage(knowledge->runs / LEAST_ERA_ODDS) / 2;
    if (knowledge->runs < FIRST_CHECK_RUNS || !rng_one_in(&knowledge->rng, odds))
        return 0;
    return 1 + rng_below(&knowledge->rng, PLAN_ERAS - 1);
}

static void propose(struct search *search, struct proposal *proposal) {
    struct knowledge *knowledge = &search->knowledge;
    struct plan *plan = proposal->plan;
    mix_propose(search->mix, knowledge, proposal);
    plan->hurry_after = haste_choose(&search->haste);
    plan_drop_anchor(plan); // It may descend from a survey.
    search->strategy_seed = plan->seed;
    if (search->faults)
        faults_decorate(search->faults, &knowledge->rng, plan);
    // A long quarantine is slower, and moves addresses, so a recheck cannot add it.
    plan->flags &= ~(uint32_t)PLAN_LONG_QUARANTINE;
    if (knowledge->runs < FIRST_CHECK_RUNS ||
        rng_one_in(&knowledge->rng, GAPS_PER_SAMPLE * search->recheck_gap))
        plan->flags |= PLAN_CHECK | PLAN_LONG_QUARANTINE;
    // Validation may hold a thread past the stall limit, but what is found after it must not.
    shorten_holds(plan);
    plan_set_era(plan, search->seen & HOLD_SAW_ERA ? choose_era(knowledge) : 0);
    staleness_decorate(knowledge, search->seen, plan);
}

static void set_model(const struct search *search, struct plan *plan) {
    plan->race_rules = (uint8_t)search->knowledge.options.race_rules;
    plan->memory = memory_with_model(plan->memory, search->knowledge.options.model);
    if (memory_rarity(plan->memory))
        plan->flags |= PLAN_CHECK;
}

void search_adapt(struct search *search, struct plan *plan) {
    set_model(search, plan);
    if (!plan->hurry_after)
        plan->hurry_after = haste_choose(&search->haste);
    knowledge_promote_polled(&search->knowledge, plan);
}

void search_plan_for_input(struct search *search, struct plan *plan) {
    struct knowledge *knowledge = &search->knowledge;
    search->strategy_seed = 0;
    if (knowledge->scenarios) {
        knowledge_begin_walk(knowledge, plan);
    } else {
        plan_init(plan, knowledge->options.seed);
        plan->max_stall_ns = knowledge->options.max_stall_ns;
    }
    plan->flags |= (knowledge->accesses < COSTLY_ACCESSES ? PLAN_CHECK : 0U) |
                   (search->has_ended ? PLAN_HAS_ENDED : 0U);
    search_adapt(search, plan);
}

struct scenarios *search_scenarios(const struct search *search) {
    return search->knowledge.scenarios;
}

void search_allow_branches(struct search *search, double seconds_left) {
    search->may_branch = true;
    branching_set_time_left(search->branching, seconds_left);
}

// Likely races come first, but for the survey that makes their tries cheap.
bool search_wants_branch(const struct search *search) {
    if (!search->may_branch)
        return false;
    return branching_is_urgent(search->branching) ||
           (branching_is_due(search->branching) && !search->slow_runs.length &&
            candidates_urgency(search->knowledge.candidates) != CANDIDATES_PRESSING);
}

// Whether a try keeps to the run that showed its candidate.
static bool repeats_run(const struct plan *plan) {
    for (uint32_t i = 0; i < plan->breakpoint_count; i++)
        if (plan->breakpoints[i].first.from_step)
            return true;
    return plan->flags & (PLAN_ANCHORED | PLAN_TRACK_CALLS);
}

static bool take_try(struct search *search, struct proposal *proposal) {
    struct knowledge *knowledge = &search->knowledge;
    struct plan *plan = proposal->plan;
    if (!is_time_to_validate(search) ||
        !candidates_next(knowledge->candidates, &knowledge->rng, plan, &proposal->input))
        return false;
    search->is_trying = true;
    if (!repeats_run(plan))
        plan->hurry_after = haste_choose(&search->haste);
    return true;
}

static void propose_whole_run(struct search *search, struct proposal *proposal) {
    struct knowledge *knowledge = &search->knowledge;
    struct plan *plan = proposal->plan;
    search->plans++;
    bool is_pressing = candidates_urgency(knowledge->candidates) == CANDIDATES_PRESSING;
    bool is_validation = take_slow_bug(search, proposal) || take_try(search, proposal);
    bool is_recheck = !is_validation && take_recheck(search, proposal);
    if (!is_validation && !is_recheck)
        propose(search, proposal);
    if (!is_recheck) // That must take the same schedule again.
        allowance_grant(&search->allowance, is_validation && is_pressing, plan);
    if (knowledge_is_small(knowledge))
        plan->flags |= PLAN_CHECK;
    else if (!is_validation) // Plans that descend from the probe would be slow for good.
        plan->flags &= ~(uint32_t)PLAN_PROMOTE_ALL;
}

GBytes *search_next(struct search *search, const struct plan *parent, struct plan *plan) {
    struct proposal proposal = {.parent = parent, .plan = plan};
    search->strategy_seed = 0;
    if (!parent && search_wants_branch(search)) {
        branching_propose(search->branching, &search->knowledge, &search->haste, &proposal);
        if (plan_is_branch(plan) && plan->anchor.window) // Else it may repeat an earlier one.
            staleness_decorate(&search->knowledge, search->seen, plan);
    } else {
        propose_whole_run(search, &proposal);
    }
    set_model(search, plan);
    plan->max_stall_ns = search->knowledge.options.max_stall_ns;
    if (search->has_ended)
        plan->flags |= PLAN_HAS_ENDED;
    if (!proposal.input && search->knowledge.scenarios && !plan_is_branch(plan))
        return scenarios_next(search->knowledge.scenarios);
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

// A hold that outlasts timers runs the clock on, although a short pause may cause the same bug.
static void queue_slow_bug(struct search *search, const struct run *run) {
    bool is_due = false;
    struct trace_record record;
    for (struct trace_reader reader = trace_read(run->trace, run->trace_size);
         trace_next(&reader, &record);) {
        const struct trace_bug *bug = record.body;
        if (record.type == TRACE_BUG && bug->kind != BUG_RACE &&
            bug->stall_ns > search->knowledge.options.max_stall_ns)
            is_due |= key_map_at(&search->slow_bugs, bug->id)->number++ < SLOW_BUG_TRIES;
    }
    if (is_due)
        g_queue_push_tail(&search->slow_runs, observation_pack(&search->observation));
}

static void observe_whole_run(struct search *search, bool has_new_candidate, bool has_gained) {
    struct observation *observation = &search->observation;
    const struct plan *plan = observation->request->plan;
    if (plan->flags & PLAN_CHECK)
        pace_rechecks(search, has_new_candidate);
    else if (has_gained)
        queue_recheck(search, observation->new_edges || observation->new_actions);
    haste_observe(&search->haste, observation);
    if (search->faults)
        faults_observe(search->faults, observation);
    bool is_proposed = plan->seed == search->strategy_seed;
    mix_observe(search->mix, &search->knowledge, observation, is_proposed, has_gained);
    if (is_proposed)
        search->strategy_seed = 0; // AFL++ repeats a run to calibrate it.
}

static bool observe_scenario(struct search *search, const struct run *run) {
    struct knowledge *knowledge = &search->knowledge;
    if (!knowledge->scenarios && !run->history->is_fixed && run->history->operations.count) {
        knowledge->scenarios = scenarios_new(&run->history->operations, &knowledge->rng);
        mix_suit_harness(search->mix);
    }
    return knowledge->scenarios && scenarios_observe(knowledge->scenarios, run);
}

bool search_observe(struct search *search, const struct run_request *request,
                    const struct run *run) {
    struct knowledge *knowledge = &search->knowledge;
    struct observation *observation = &search->observation;
    bool is_branch = plan_is_branch(request->plan);
    observation_read(observation, request, run);
    if (is_branch)
        knowledge_learn_coverage(knowledge, observation);
    else
        knowledge_learn(knowledge, observation);
    if (!is_branch || plan_allowance(request->plan->flags, ALLOWANCE_USUAL))
        allowance_observe(&search->allowance, observation);
    if (search->is_trying)
        search->try_steps += ((double)run->steps - search->try_steps) / TRIES_REMEMBERED;
    search->is_trying = false;
    search->has_ended |= run->outcome == RUN_EXITED;
    search->seen |= observation->hold_events;
    // What follows a hurried clock is left to the runs that take their whole time.
    if (run->bugs && !(observation->hold_events & HOLD_HURRIED))
        queue_slow_bug(search, run);
    bool has_new_candidate = (observation->candidates.count || run->bugs) &&
                             candidates_observe(knowledge->candidates, request, run);
    bool has_gained = has_new_candidate || observation_has_news(observation);
    has_gained |= run->history && !is_branch && observe_scenario(search, run);
    if (!is_branch)
        observe_whole_run(search, has_new_candidate, has_gained);
    branching_observe(search->branching, knowledge, observation);
    return has_gained;
}

void search_observe_script(struct search *search, const struct run_request *request,
                           const struct run *run) {
    struct plan plan;
    plan_init(&plan, request->plan->seed);
    plan.flags = PLAN_CHECK;
    candidates_observe(search->knowledge.candidates, &(struct run_request){.plan = &plan}, run);
}

struct search_progress search_progress(const struct search *search) {
    const struct knowledge *knowledge = &search->knowledge;
    return (struct search_progress){.pairs = (uint64_t)knowledge->pairs.count
                                             << knowledge->pair_thinning,
                                    .candidates = candidates_unproven(knowledge->candidates),
                                    .exhausted_periods = knowledge->exhausted_periods,
                                    .is_small = knowledge_is_small(knowledge),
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
