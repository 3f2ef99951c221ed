#include "checker/prove/minimise.h"

#include "checker/prove/shrink.h"
#include "checker/prove/slices.h"
#include "common/format/hash.h"
#include "common/format/limit.h"
#include "common/format/plan_codec.h"

enum {
    // So that one finding leaves some of the campaign's first thousand spare runs to the next.
    MAX_SCHEDULE_TRIALS = 250,
    MAX_INPUT_TRIALS = 150,
    MAX_TIDYING_TRIALS = 8, // These shorten only the story.
    MAX_HOLD_SPOTS = 8,     // Each costs a run for each seed, and the likeliest come first.
    MAX_RUN_ON_THREADS = 4, // The threads that start others are among the first.
    FEWEST_BYSTANDERS = 3,  // With fewer, dropping decisions does as well.
    FEWEST_IN_BEGINNING = 8,
    SEEDS_PER_BREAKPOINT = 4, // The seed decides who runs during a hold.
};

struct shrinking {
    struct runner *runner;
    const struct bug *goal;
    uint64_t max_stall_ns;
    struct witness *trial; // What is replayed; between trials it always shows the bug.
    GArray *recorded;      // What its last replay decided, up to the bug; NULL before the first.
    GHashTable *lost;      // Hashes of the decisions that have failed with the trial's plan.
    int trials_left, tidying_left;
};

bool replay_shows(const struct runner *runner, const struct run *run, const struct bug *goal,
                  uint64_t max_stall_ns, struct bug *found) {
    if (goal->kind == BUG_FAILURE) {
        *found = bug_of_failure(executor_target(runner->executor), run, goal->complaint);
        found->id = goal->id;
        return run_is_failure(run) && run->stall_ns <= max_stall_ns &&
               complaint_is_made(describer_complaints(runner->describer), runner->executor, run,
                                 &goal->complaint, NULL);
    }
    g_autoptr(GArray) bugs = bugs_of_run(run);
    const struct bug *bug = bugs_find(bugs, goal->id);
    if (!bug || run->outcome == RUN_TIMED_OUT)
        return false;
    *found = *bug;
    if (goal->kind == BUG_RACE)
        return bug->proof == goal->proof || bug->proof == PROOF_ADJACENT;
    return !bug_needs_long_hold(bug, max_stall_ns);
}

// Those among the run's first `limit` that the trial has a say in.
static GArray *own_decisions(const struct shrinking *shrinking, const struct run *run,
                             uint32_t limit) {
    const struct plan *plan = &shrinking->trial->plan;
    GArray *decisions = decisions_of_run(run, limit);
    if (!plan_is_branch(plan) || !plan->anchor.is_replay_late)
        return decisions;
    return g_array_remove_range(decisions, 0, MIN(run->anchor.decisions, decisions->len));
}

static enum trial try_witness(struct shrinking *shrinking, const struct witness *witness) {
    struct run run;
    struct bug found;
    limit_count(LIMIT_SHRINKING, shrinking->trials_left == 0);
    if (shrinking->trials_left-- <= 0 || !runner_may_run(shrinking->runner) ||
        !runner_replay(shrinking->runner, witness, 0, &run))
        return TRIAL_STOP;
    if (!replay_shows(shrinking->runner, &run, shrinking->goal, shrinking->max_stall_ns, &found))
        return TRIAL_LOSES;
    g_clear_pointer(&shrinking->recorded, g_array_unref);
    shrinking->recorded = own_decisions(shrinking, &run, found.decisions);
    return TRIAL_KEEPS;
}

// With one forced switch left, a schedule that still has it can only tidy the story.
static bool is_worth_trying(struct shrinking *shrinking, const GArray *decisions) {
    return !shrinking->recorded || decisions_forced(shrinking->recorded, UINT32_MAX) > 1 ||
           !decisions_forced(decisions, UINT32_MAX) || shrinking->tidying_left-- > 0;
}

static enum trial try_decisions(void *context, GArray *decisions) {
    struct shrinking *shrinking = context;
    void *key =
        GSIZE_TO_POINTER(hash_bytes(decisions->data, decisions->len * sizeof(struct decision)));
    if (g_hash_table_contains(shrinking->lost, key) || !is_worth_trying(shrinking, decisions))
        return TRIAL_LOSES;
    struct witness witness = *shrinking->trial;
    witness.decisions = decisions;
    enum trial result = try_witness(shrinking, &witness);
    if (result == TRIAL_LOSES)
        g_hash_table_add(shrinking->lost, key);
    return result;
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

// Adopts the last replay that showed the bug, unless it made more forced switches.
static void adopt_if_no_worse(struct shrinking *shrinking, GArray *before) {
    if (decisions_forced(shrinking->recorded, UINT32_MAX) > decisions_forced(before, UINT32_MAX)) {
        g_array_unref(shrinking->recorded);
        shrinking->recorded = g_array_copy(before);
    }
    adopt_recording(shrinking);
}

struct bystanders {
    struct shrinking *shrinking;
    GArray *threads; // All that might be left out, in the order of any subset.
};

static enum trial try_bystanders(void *context, GArray *kept) {
    const struct bystanders *bystanders = context;
    g_autoptr(GArray) dropped = g_array_new(false, false, sizeof(uint64_t));
    for (guint i = 0, found = 0; i < bystanders->threads->len; i++) {
        uint64_t thread = g_array_index(bystanders->threads, uint64_t, i);
        if (found < kept->len && g_array_index(kept, uint64_t, found) == thread)
            found++;
        else
            g_array_append_val(dropped, thread);
    }
    g_autoptr(GArray) decisions =
        slices_without(bystanders->shrinking->trial->decisions, 0, dropped);
    return try_decisions(bystanders->shrinking, decisions);
}

// Most of a hundred threads are bystanders, yet each is preempted to keep it from undoing the bug.
// Those switches go only if the thread does not run at all.
static void shrink_bystanders(struct shrinking *shrinking) {
    g_autoptr(GArray) before = g_array_copy(shrinking->trial->decisions);
    g_autoptr(GArray) threads = slices_middle_threads(before);
    if (threads->len < FEWEST_BYSTANDERS || forced_left(shrinking) < FEWEST_BYSTANDERS)
        return;
    g_autoptr(GArray) kept = g_array_copy(threads);
    shrink(kept, try_bystanders, &(struct bystanders){shrinking, threads});
    adopt_if_no_worse(shrinking, before);
}

// Lets the thread that decision `index` preempts run on until it has to wait, and only then goes on
// with the other threads' slices. A first replay finds where that is.
static void try_running_on(struct shrinking *shrinking, guint index) {
    g_autoptr(GArray) before = g_array_copy(shrinking->trial->decisions);
    g_autoptr(GArray) thread = g_array_new(false, false, sizeof(uint64_t));
    g_array_append_val(thread, g_array_index(before, struct decision, index).thread);
    g_autoptr(GArray) start = g_array_set_size(g_array_copy(before), index);
    struct witness probe = *shrinking->trial;
    probe.decisions = start;
    struct run run;
    if (!runner_may_run(shrinking->runner) || !runner_replay(shrinking->runner, &probe, 0, &run))
        return;
    g_autoptr(GArray) taken = own_decisions(shrinking, &run, run.anchor.decisions + index + 1);
    if (taken->len <= index)
        return;
    struct decision wait = g_array_index(taken, struct decision, index);
    g_autoptr(GArray) decisions = slices_without(before, index + 1, thread);
    struct decision *moved = &g_array_index(decisions, struct decision, index);
    if (wait.thread != moved->thread)
        return;
    moved->point = wait.point;
    moved->visit = wait.visit;
    moved->ordinal = wait.ordinal;
    if (try_decisions(shrinking, decisions) == TRIAL_KEEPS)
        adopt_if_no_worse(shrinking, before);
}

// A thread that starts others is often preempted only because they started early.
static void try_each_running_on(struct shrinking *shrinking) {
    g_autoptr(GHashTable) tried = g_hash_table_new(NULL, NULL);
    for (guint i = 0;
         i < shrinking->trial->decisions->len && g_hash_table_size(tried) < MAX_RUN_ON_THREADS;
         i++) {
        struct decision each = g_array_index(shrinking->trial->decisions, struct decision, i);
        if ((each.flags & DECISION_FORCED) &&
            g_hash_table_add(tried, GSIZE_TO_POINTER(each.thread)) && forced_left(shrinking) > 1)
            try_running_on(shrinking, i);
    }
}

// A forced switch to another thread and the one straight back can go only together.
static void drop_round_trips(struct shrinking *shrinking, GArray *decisions) {
    unsigned forced = decisions_forced(decisions, UINT32_MAX);
    for (guint i = 0; i + 1 < decisions->len && forced > 1;) {
        const struct decision *away = &g_array_index(decisions, struct decision, i);
        bool is_round_trip = away[0].next == away[1].thread && away[1].next == away[0].thread &&
                             (away[0].flags & away[1].flags & DECISION_FORCED);
        g_autoptr(GArray) rest =
            is_round_trip ? g_array_remove_range(g_array_copy(decisions), i, 2) : NULL;
        enum trial result = rest ? try_decisions(shrinking, rest) : TRIAL_LOSES;
        if (result == TRIAL_STOP)
            return;
        if (result == TRIAL_KEEPS) {
            g_array_remove_range(decisions, i, 2);
            forced -= 2;
        } else {
            i++;
        }
    }
}

// At the fewest forced switches, dropping other decisions only tidies the story.
static bool shrink_decisions(struct shrinking *shrinking) {
    if (has_fewest_possible(shrinking) && shrinking->runner->slow_run_ns)
        return true;
    for (;;) {
        GArray *decisions = shrinking->trial->decisions;
        g_autoptr(GArray) before = g_array_copy(decisions);
        unsigned forced = decisions_forced(before, UINT32_MAX);
        bool is_done = shrink(decisions, try_decisions, shrinking);
        drop_round_trips(shrinking, decisions);
        adopt_if_no_worse(shrinking, before);
        unsigned left = forced_left(shrinking);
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
    if (!runner_may_run(shrinking->runner) ||
        !runner_explore(shrinking->runner, &plan, trial->input, &run) ||
        !replay_shows(shrinking->runner, &run, shrinking->goal, shrinking->max_stall_ns, &found))
        return false;
    g_autoptr(GArray) decisions = own_decisions(shrinking, &run, found.decisions);
    if (decisions_forced(decisions, UINT32_MAX) >= forced_left(shrinking))
        return false;
    plan_copy(&trial->plan, &plan);
    witness_take_choices(trial, &run);
    g_hash_table_remove_all(shrinking->lost);
    g_clear_pointer(&shrinking->recorded, g_array_unref);
    shrinking->recorded = g_steal_pointer(&decisions);
    adopt_recording(shrinking);
    return true;
}

// One run that keeps only what led to the bug can spare hundreds of trials.
static void try_alone(struct shrinking *shrinking, struct plan_breakpoint breakpoint) {
    for (unsigned seed = 0; seed < SEEDS_PER_BREAKPOINT && forced_left(shrinking) > 2; seed++)
        if (try_breakpoint(shrinking, &breakpoint, seed))
            return;
}

// The forced switches, the last first, and then the bug's own threads.
static GArray *list_hold_spots(const struct finding *finding) {
    GArray *spots = g_array_new(false, false, sizeof(struct plan_spot));
    FOR_EACH_IN (step, finding->story)
        if (step->type == STEP_PREEMPTED)
            g_array_prepend_vals(
                spots, &(struct plan_spot){.site = step->site, .context = step->context}, 1);
    FOR_EACH_IN (actor, finding->actors)
        if (!actor_is_origin(actor))
            g_array_append_vals(
                spots, &(struct plan_spot){.site = actor->site, .context = actor->context}, 1);
    return spots;
}

// Removing switches cannot merge two into one at a new place. That place is nearly always where
// one of those switches is, or where one of the bug's own threads stands.
static bool try_holds(struct shrinking *shrinking) {
    struct runner *runner = shrinking->runner;
    struct run run;
    struct bug found;
    if (forced_left(shrinking) <= 1 || !runner_may_run(runner) ||
        !runner_replay(runner, shrinking->trial, PLAN_DESCRIBE, &run) ||
        !replay_shows(runner, &run, shrinking->goal, shrinking->max_stall_ns, &found))
        return false;
    g_autoptr(finding_t) finding = describe_bug(runner->describer, runner->executor, &run, &found);
    g_autoptr(GArray) spots = list_hold_spots(finding);

    bool has_improved = false;
    g_autoptr(GHashTable) tried = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < spots->len; i++) {
        struct plan_breakpoint hold = {
            .first = g_array_index(spots, struct plan_spot, i),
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

static GArray *with_stale_choices(const struct witness *witness, const GArray *stale) {
    return g_array_append_vals(choices_of_memory(witness->choices, false), stale->data, stale->len);
}

static enum trial try_stale_choices(void *context, GArray *stale) {
    struct shrinking *shrinking = context;
    struct witness witness = *shrinking->trial;
    g_autoptr(GArray) choices = with_stale_choices(&witness, stale);
    witness.choices = choices;
    return try_witness(shrinking, &witness);
}

static void shrink_stale_choices(struct shrinking *shrinking) {
    struct witness *trial = shrinking->trial;
    g_autoptr(GArray) stale = choices_of_memory(trial->choices, true);
    if (!stale->len)
        return;
    shrink(stale, try_stale_choices, shrinking);
    GArray *choices = with_stale_choices(trial, stale);
    g_array_unref(trial->choices);
    trial->choices = choices;
    g_hash_table_remove_all(shrinking->lost);
    adopt_recording(shrinking);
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

// Threads that are stuck stay so under the replay's own choices, and most decisions come after
// that.
static void try_beginnings(struct shrinking *shrinking) {
    const GArray *decisions = shrinking->trial->decisions;
    for (guint count = FEWEST_IN_BEGINNING; count < decisions->len; count *= 4) {
        g_autoptr(GArray) beginning = g_array_new(false, false, sizeof(struct decision));
        g_array_append_vals(beginning, decisions->data, count);
        if (try_decisions(shrinking, beginning) != TRIAL_LOSES)
            return;
    }
}

struct witness *minimise(struct runner *runner, const struct witness *witness,
                         const struct bug *goal, const struct finding *finding,
                         uint64_t max_stall_ns, bool *is_minimal) {
    g_autoptr(GHashTable) lost = g_hash_table_new(NULL, NULL);
    struct shrinking shrinking = {.runner = runner,
                                  .goal = goal,
                                  .max_stall_ns = max_stall_ns,
                                  .trial = witness_copy(witness),
                                  .lost = lost,
                                  .trials_left = MAX_SCHEDULE_TRIALS,
                                  .tidying_left = MAX_TIDYING_TRIALS};
    GArray *decisions = shrinking.trial->decisions;
    *is_minimal = false;
    if (goal->proof == PROOF_ADJACENT)
        try_alone(&shrinking, race_meeting(finding, 0));
    else if (witness->plan.breakpoint_count) // The last is what the search was trying.
        try_alone(&shrinking, witness->plan.breakpoints[witness->plan.breakpoint_count - 1]);
    if (!shrinking.recorded && (goal->kind == BUG_HANG || goal->kind == BUG_LIVELOCK))
        try_beginnings(&shrinking);
    if (!shrinking.recorded && try_decisions(&shrinking, decisions) != TRIAL_KEEPS) {
        witness_free(shrinking.trial);
        return NULL;
    }
    adopt_recording(&shrinking);
    shrink_stale_choices(&shrinking);
    shrink_bystanders(&shrinking);
    try_each_running_on(&shrinking);
    *is_minimal = shrink_decisions(&shrinking);
    if (try_holds(&shrinking)) {
        shrinking.trials_left = MAX_SCHEDULE_TRIALS;
        *is_minimal = shrink_decisions(&shrinking);
    }

    shrink_stale_choices(&shrinking);
    // With other input or faults, a failing test might no longer pass under any schedule.
    // Another input would also need another trunk.
    if (goal->kind != BUG_FAILURE &&
        !(plan_is_branch(&witness->plan) && witness->plan.anchor.is_replay_late)) {
        shrinking.trials_left = MAX_INPUT_TRIALS;
        *is_minimal = shrink_faults(&shrinking) &&
                      (*finding->scenario || shrink_input(&shrinking)) && *is_minimal;
        adopt_recording(&shrinking);
    }
    g_array_unref(shrinking.recorded);
    return shrinking.trial;
}
