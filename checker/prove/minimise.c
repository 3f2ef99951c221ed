#include "checker/prove/minimise.h"

#include "checker/prove/shrink.h"
#include "common/plan_codec.h"

enum {
    MAX_SCHEDULE_TRIALS = 250,
    MAX_INPUT_TRIALS = 150,
    MAX_HOLD_SPOTS = 8,
    SEEDS_PER_BREAKPOINT = 4
};

struct shrinking {
    struct lab *lab;
    const struct bug *goal;
    uint64_t max_stall_ns;
    struct witness *trial; // What is replayed; between trials it always shows the bug.
    GArray *recorded;      // What its last replay decided, up to the bug; NULL before the first.
    int trials_left;
};

bool replay_shows(const struct lab *lab, const struct run *run, const struct bug *goal,
                  uint64_t max_stall_ns, struct bug *found) {
    if (goal->kind == BUG_FAILURE) {
        *found = bug_of_failure(executor_target(lab->executor), run);
        return run_is_failure(run) && run->stall_ns <= max_stall_ns;
    }
    g_autoptr(GArray) bugs = bugs_of_run(run);
    const struct bug *bug = bugs_find(bugs, goal->id);
    if (!bug || run->outcome == RUN_TIMED_OUT)
        return false;
    *found = *bug;
    if (goal->kind == BUG_RACE)
        return bug->proof == goal->proof || bug->proof == PROOF_ADJACENT;
    return bug->stall_ns <= max_stall_ns;
}

static enum trial try_witness(struct shrinking *shrinking, const struct witness *witness) {
    struct run run;
    struct bug found;
    if (shrinking->trials_left-- <= 0 || !lab_may_run(shrinking->lab) ||
        !lab_replay(shrinking->lab, witness, 0, &run))
        return TRIAL_STOP;
    if (!replay_shows(shrinking->lab, &run, shrinking->goal, shrinking->max_stall_ns, &found))
        return TRIAL_LOSES;
    g_clear_pointer(&shrinking->recorded, g_array_unref);
    shrinking->recorded = decisions_of_run(&run, found.decisions);
    return TRIAL_KEEPS;
}

static enum trial try_decisions(void *context, GArray *decisions) {
    struct shrinking *shrinking = context;
    struct witness witness = *shrinking->trial;
    witness.decisions = decisions;
    return try_witness(shrinking, &witness);
}

static void set_faults(struct plan *plan, const GArray *faults) {
    plan->fault_count = faults->len;
    for (guint i = 0; i < faults->len; i++)
        plan->faults[i] = g_array_index(faults, struct plan_fault, i);
}

static enum trial try_faults(void *context, GArray *faults) {
    struct shrinking *shrinking = context;
    struct witness witness = *shrinking->trial;
    set_faults(&witness.plan, faults);
    return try_witness(shrinking, &witness);
}

static enum trial try_input(void *context, GArray *bytes) {
    struct shrinking *shrinking = context;
    struct witness witness = *shrinking->trial;
    g_autoptr(GBytes) input = g_bytes_new(bytes->data, bytes->len);
    witness.input = input;
    return try_witness(shrinking, &witness);
}

// A subset leaves some hand-overs to the replay's default. Written down in full they survive a
// rebuild, and show which of them were forced.
static void adopt_recording(struct shrinking *shrinking) {
    if (!shrinking->recorded)
        return;
    g_array_unref(shrinking->trial->decisions);
    shrinking->trial->decisions = g_array_copy(shrinking->recorded);
}

static unsigned forced_left(const struct shrinking *shrinking) {
    return decisions_forced(shrinking->trial->decisions, UINT32_MAX);
}

// To stand before an access, a thread must have been preempted there.
static bool has_fewest_possible(const struct shrinking *shrinking) {
    return forced_left(shrinking) <= (shrinking->goal->proof == PROOF_ADJACENT);
}

// At the fewest forced switches, dropping other decisions only tidies the story.
static bool shrink_decisions(struct shrinking *shrinking) {
    if (has_fewest_possible(shrinking) && shrinking->lab->slow_run_ns)
        return true;
    for (;;) {
        GArray *decisions = shrinking->trial->decisions;
        g_autoptr(GArray) before = g_array_copy(decisions);
        unsigned forced = decisions_forced(before, UINT32_MAX);
        bool is_done = shrink(decisions, try_decisions, shrinking);
        adopt_recording(shrinking);
        unsigned left = forced_left(shrinking);
        if (left > forced) {
            g_array_unref(shrinking->recorded);
            shrinking->recorded = g_steal_pointer(&before);
            adopt_recording(shrinking);
        }
        if (!is_done || left >= forced || left <= 1)
            return is_done || has_fewest_possible(shrinking);
    }
}

// Runs on except at one breakpoint, and adopts that schedule if it is a simpler one.
static bool try_breakpoint(struct shrinking *shrinking, const struct plan_breakpoint *breakpoint,
                           unsigned seed) {
    struct witness *trial = shrinking->trial;
    struct plan plan;
    plan_copy(&plan, &trial->plan);
    plan.policy = POLICY_RUN_ON;
    plan.seed += seed;
    plan.flags = (plan.flags | PLAN_CHECK) & ~(uint32_t)(PLAN_EARLY_TIMERS | PLAN_SPURIOUS_WAKES);
    plan.breakpoint_count = 0;
    plan_add_breakpoint(&plan, breakpoint);
    struct run run;
    struct bug found;
    if (!lab_may_run(shrinking->lab) || !lab_explore(shrinking->lab, &plan, trial->input, &run) ||
        !replay_shows(shrinking->lab, &run, shrinking->goal, shrinking->max_stall_ns, &found))
        return false;
    g_autoptr(GArray) decisions = decisions_of_run(&run, found.decisions);
    if (decisions_forced(decisions, UINT32_MAX) >= forced_left(shrinking))
        return false;
    plan_copy(&trial->plan, &plan);
    g_clear_pointer(&shrinking->recorded, g_array_unref);
    shrinking->recorded = g_steal_pointer(&decisions);
    adopt_recording(shrinking);
    return true;
}

// One run in which a race's accesses wait for each other can spare hundreds of trials.
static void try_meeting(struct shrinking *shrinking, const json_t *finding) {
    struct plan_breakpoint meeting = race_meeting(finding, 0);
    for (unsigned seed = 0; seed < SEEDS_PER_BREAKPOINT && forced_left(shrinking) > 2; seed++)
        if (try_breakpoint(shrinking, &meeting, seed))
            return;
}

// Removing switches cannot merge two into one at a new place. That place is nearly always where
// one of those switches is, or where one of the bug's own threads stands.
static bool try_holds(struct shrinking *shrinking) {
    struct lab *lab = shrinking->lab;
    struct run run;
    struct bug found;
    if (forced_left(shrinking) <= 1 || !lab_may_run(lab) ||
        !lab_replay(lab, shrinking->trial, PLAN_DESCRIBE, &run) ||
        !replay_shows(lab, &run, shrinking->goal, shrinking->max_stall_ns, &found))
        return false;
    g_autoptr(json_t) finding = describe_bug(lab->describer, lab->executor, &run, &found);
    g_autoptr(json_t) spots = json_array();
    FOR_EACH (step, json_object_get(finding, "story")) {
        if (field_is(step, "type", "preempted"))
            json_array_insert(spots, 0, step);
    }
    FOR_EACH (actor, json_object_get(finding, "actors")) {
        if (!actor_has_role(actor, ROLE_CREATED) && !actor_has_role(actor, ROLE_ALLOCATED))
            json_array_append(spots, actor);
    }

    bool has_improved = false;
    g_autoptr(GHashTable) tried = g_hash_table_new(NULL, NULL);
    FOR_EACH (spot, spots) {
        struct plan_breakpoint hold = {
            .first = actor_spot(spot),
            .patience = 1,
            .flags = shrinking->goal->kind == BUG_RACE ? BREAKPOINT_UNHURRIED : 0};
        if (!hold.first.site || g_hash_table_size(tried) == MAX_HOLD_SPOTS ||
            !g_hash_table_add(tried, GSIZE_TO_POINTER(hold.first.site)))
            continue;
        for (unsigned seed = 0; seed < SEEDS_PER_BREAKPOINT && forced_left(shrinking) > 1; seed++)
            has_improved |= try_breakpoint(shrinking, &hold, seed);
    }
    return has_improved;
}

static bool shrink_faults(struct shrinking *shrinking) {
    struct plan *plan = &shrinking->trial->plan;
    g_autoptr(GArray) faults = g_array_new(false, false, sizeof(struct plan_fault));
    g_array_append_vals(faults, plan->faults, plan->fault_count);
    bool is_done = shrink(faults, try_faults, shrinking);
    set_faults(plan, faults);
    return is_done;
}

static bool shrink_input(struct shrinking *shrinking) {
    GBytes **input = &shrinking->trial->input;
    if (!*input)
        return true;
    g_autoptr(GArray) bytes = g_array_new(false, false, 1);
    g_array_append_vals(bytes, g_bytes_get_data(*input, NULL), (guint)g_bytes_get_size(*input));
    bool is_done = shrink(bytes, try_input, shrinking);
    g_bytes_unref(*input);
    *input = g_bytes_new(bytes->data, bytes->len);
    return is_done;
}

struct witness *minimise(struct lab *lab, const struct witness *witness, const struct bug *goal,
                         const json_t *finding, uint64_t max_stall_ns, bool *is_minimal) {
    struct shrinking shrinking = {.lab = lab,
                                  .goal = goal,
                                  .max_stall_ns = max_stall_ns,
                                  .trial = witness_copy(witness),
                                  .trials_left = MAX_SCHEDULE_TRIALS};
    GArray *decisions = shrinking.trial->decisions;
    *is_minimal = false;
    if (goal->proof == PROOF_ADJACENT)
        try_meeting(&shrinking, finding);
    if (!shrinking.recorded && try_decisions(&shrinking, decisions) != TRIAL_KEEPS) {
        witness_free(shrinking.trial);
        return NULL;
    }
    adopt_recording(&shrinking);
    *is_minimal = shrink_decisions(&shrinking);
    if (try_holds(&shrinking)) {
        shrinking.trials_left = MAX_SCHEDULE_TRIALS;
        *is_minimal = shrink_decisions(&shrinking);
    }

    // With other input or faults, a failing test might no longer pass under any schedule.
    if (goal->kind != BUG_FAILURE) {
        shrinking.trials_left = MAX_INPUT_TRIALS;
        *is_minimal = shrink_faults(&shrinking) && shrink_input(&shrinking) && *is_minimal;
        adopt_recording(&shrinking);
    }
    g_array_unref(shrinking.recorded);
    return shrinking.trial;
}
