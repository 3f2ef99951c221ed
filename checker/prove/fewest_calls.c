// Decisions count a thread's visits, which a call less puts out of step. So where the witness no
// longer fits a smaller scenario, a short search looks for a new one.
#include "checker/prove/fewest_calls.h"

#include <string.h>

#include "checker/prove/minimise.h"
#include "checker/prove/shrink.h"
#include "common/format/plan_codec.h"
#include "common/format/rng.h"
#include "common/format/scenario_text.h"

enum {
    // Most of a large scenario can go with no search, so the longer one is kept for what is left.
    BRIEF_SEARCH_RUNS = 4,
    SEARCH_RUNS = 40,
    SEARCH_RUNS_FOR_RACE = 8, // A hold at either access shows it.
    MOST_RUNS = 6000,
    FEWEST_RUNS = 150,
    SPARE_NS = 2000000000, // Decides the runs between those two.
    MOST_CALLS_FOR_PAIRS = 10,
    MOST_SPOTS = 16,
};

struct reduction {
    struct runner *runner;
    const struct bug *goal;
    uint64_t max_stall_ns, last_run;
    struct scenario_operations operations;
    GStringChunk *names;
    struct witness *witness;            // Always shows the bug.
    struct plan_spot spots[MOST_SPOTS]; // Where its threads were preempted, or stand.
    unsigned spot_count;
    unsigned search_runs;
    struct rng rng;
    bool has_changed;
};

static void add_spot(struct reduction *reduction, uint64_t site, uint64_t context) {
    if (site && reduction->spot_count < MOST_SPOTS)
        reduction->spots[reduction->spot_count++] =
            (struct plan_spot){.site = site, .context = context};
}

static void list_spots(struct reduction *reduction, const struct finding *finding) {
    FOR_EACH_IN (actor, finding->actors)
        if (actor_is_main(actor))
            add_spot(reduction, actor->site, actor->context);
    for (size_t i = finding->story.count; i-- > 0;)
        if (finding->story.items[i].type == STEP_PREEMPTED)
            add_spot(reduction, finding->story.items[i].site, finding->story.items[i].context);
}

static void draw_plan(struct reduction *reduction, struct plan *plan) {
    struct rng *rng = &reduction->rng;
    plan_copy(plan, &reduction->witness->plan);
    plan_drop_anchor(plan);
    plan->seed = rng_next(rng);
    plan->flags |= PLAN_CHECK;
    if (rng_one_in(rng, 4))
        return;
    plan->breakpoint_count = plan->share_count = 0;
    plan->policy = rng_one_in(rng, 2) ? POLICY_POS : POLICY_RANDOM;
    plan->depth = 1U << rng_below(rng, 3);
    if (!reduction->spot_count || rng_one_in(rng, 3))
        return;
    plan->policy = POLICY_RUN_ON;
    struct plan_breakpoint hold = {.first = reduction->spots[rng_below(rng, reduction->spot_count)],
                                   .patience = 1,
                                   .flags = reduction->goal->kind == BUG_RACE ? BREAKPOINT_UNHURRIED
                                                                              : 0};
    hold.first.skip = rng_one_in(rng, 3);
    plan_add_breakpoint(plan, &hold);
}

static enum trial try_input(struct reduction *reduction, GBytes *input) {
    struct runner *runner = reduction->runner;
    struct witness trial = *reduction->witness;
    trial.input = input;
    for (unsigned attempt = 0; attempt <= reduction->search_runs; attempt++) {
        struct plan plan;
        struct run run;
        struct bug found;
        struct run_request request = witness_request(&trial, 0, &plan);
        if (attempt)
            draw_plan(reduction, &plan);
        if (executor_total_runs() > reduction->last_run || !runner_may_run(runner) ||
            !(attempt ? runner_explore(runner, &plan, input, &run)
                      : runner_replay(runner, &trial, 0, &run)))
            return TRIAL_STOP;
        if (!replay_shows(runner, &run, reduction->goal, reduction->max_stall_ns, &found))
            continue;
        struct witness *witness = witness_of_run(trial.target, &request, &run);
        if (!attempt) // Its policy may find the bug again.
            witness->plan.policy = trial.plan.policy;
        witness_free(reduction->witness);
        reduction->witness = witness;
        reduction->has_changed = true;
        return TRIAL_KEEPS;
    }
    return TRIAL_LOSES;
}

static enum trial try_calls(void *context, GArray *calls) {
    struct reduction *reduction = context;
    struct scenario scenario = {.count = calls->len};
    for (guint i = 0; i < calls->len; i++)
        scenario.calls[i] = g_array_index(calls, struct scenario_call, i);
    scenario_sort(&scenario);
    g_autoptr(GBytes) input = scenario_to_input(&scenario, &reduction->operations);
    return try_input(reduction, input);
}

// Takes `smaller`, and makes it `*calls` if it shows the bug.
static enum trial offer(struct reduction *reduction, GArray **calls, GArray *smaller) {
    enum trial result = try_calls(reduction, smaller);
    g_array_unref(result == TRIAL_KEEPS ? *calls : smaller);
    *calls = result == TRIAL_KEEPS ? smaller : *calls;
    return result;
}

// A call and the one that undoes it can go only together.
static enum trial drop_pair(struct reduction *reduction, GArray **calls) {
    enum trial result = TRIAL_LOSES;
    for (guint second = 1; (*calls)->len <= MOST_CALLS_FOR_PAIRS && second < (*calls)->len;
         second++)
        for (guint first = 0; first < second && result == TRIAL_LOSES; first++)
            result = offer(
                reduction, calls,
                g_array_remove_index(g_array_remove_index(g_array_copy(*calls), second), first));
    return result;
}

// A call may be needed only for the others' arguments. 0 stands for the low end of a range that
// lacks it.
static enum trial drop_with_arguments(struct reduction *reduction, GArray **calls) {
    enum trial result = TRIAL_LOSES;
    for (guint index = 0;
         (*calls)->len <= MOST_CALLS_FOR_PAIRS && index < (*calls)->len && result == TRIAL_LOSES;
         index++) {
        GArray *plain = g_array_remove_index(g_array_copy(*calls), index);
        for (guint i = 0; i < plain->len; i++)
            memset(g_array_index(plain, struct scenario_call, i).arguments, 0,
                   SCENARIO_MOST_ARGUMENTS * sizeof(int64_t));
        result = offer(reduction, calls, plain);
    }
    return result;
}

static unsigned lane_at(const GArray *calls, guint index) {
    return index < calls->len ? g_array_index(calls, struct scenario_call, index).lane : LANE_COUNT;
}

// A thread's first call becomes the last of the start, or its last the first of the end.
static enum trial make_sequential(struct reduction *reduction, GArray **calls) {
    enum trial result = TRIAL_LOSES;
    for (guint way = 0; way < 2 * (*calls)->len && result == TRIAL_LOSES; way++) {
        guint index = way / 2, place = 0;
        struct scenario_call call = g_array_index(*calls, struct scenario_call, index);
        if (!lane_is_thread(call.lane) ||
            lane_at(*calls, way % 2 ? index + 1 : index - 1) == call.lane)
            continue;
        GArray *moved = g_array_remove_index(g_array_copy(*calls), index);
        call.lane = way % 2 ? LANE_END : LANE_START;
        while (lane_at(moved, place) < (way % 2 ? LANE_END : 1))
            place++;
        result = offer(reduction, calls, g_array_insert_val(moved, place, call));
    }
    return result;
}

static void reduce(struct reduction *reduction, GArray **calls) {
    reduction->search_runs = BRIEF_SEARCH_RUNS;
    if (!shrink(*calls, try_calls, reduction))
        return;
    reduction->search_runs = reduction->goal->kind == BUG_RACE ? SEARCH_RUNS_FOR_RACE : SEARCH_RUNS;
    for (enum trial result = TRIAL_KEEPS; result == TRIAL_KEEPS;) {
        result =
            shrink(*calls, try_calls, reduction) ? make_sequential(reduction, calls) : TRIAL_STOP;
        result = result == TRIAL_LOSES ? drop_pair(reduction, calls) : result;
        result = result == TRIAL_LOSES ? drop_with_arguments(reduction, calls) : result;
    }
}

// NULL unless the witness is of a harness.
static GArray *list_calls(struct reduction *reduction) {
    struct run run;
    if (!runner_may_run(reduction->runner) ||
        !runner_replay(reduction->runner, reduction->witness, 0, &run) || !run.history)
        return NULL;
    uint64_t affordable = SPARE_NS / (1 + runner_cost_ns(reduction->runner, &run));
    reduction->last_run = executor_total_runs() + CLAMP(affordable, FEWEST_RUNS, MOST_RUNS);
    reduction->operations = run.history->operations;
    for (unsigned i = 0; i < reduction->operations.count; i++) {
        const char **name = &reduction->operations.items[i].name;
        *name = g_string_chunk_insert(reduction->names, *name);
    }
    struct scenario scenario;
    call_history_scenario(run.history, &scenario);
    return g_array_append_vals(g_array_new(false, false, sizeof(struct scenario_call)),
                               scenario.calls, scenario.count);
}

// With another scenario, a failing test might no longer pass under any schedule, and a leak might
// be there in all.
bool fewest_calls_seek(struct runner *runner, struct proof *proof, uint64_t max_stall_ns) {
    if (!proof->finding->calls.count || proof->bug.kind == BUG_FAILURE ||
        proof->bug.kind == BUG_LEAK)
        return false;
    struct study study = study_begin(runner);
    struct reduction reduction = {.runner = &study.runner,
                                  .goal = &proof->bug,
                                  .max_stall_ns = max_stall_ns,
                                  .names = g_string_chunk_new(256),
                                  .witness = witness_copy(proof->witness),
                                  .rng = {proof->bug.id}};
    list_spots(&reduction, proof->finding);
    g_autoptr(GArray) calls = list_calls(&reduction);
    if (calls)
        reduce(&reduction, &calls);
    g_string_chunk_free(reduction.names);
    study_end(&study, runner);
    if (reduction.has_changed && proof_adopt(runner, proof, reduction.witness, max_stall_ns))
        return true;
    witness_free(reduction.witness);
    return false;
}
