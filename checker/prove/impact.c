#include "checker/prove/impact.h"

#include "common/base/duration.h"
#include "common/format/plan_codec.h"

// Schedules that may lead to the meeting: running on, the witness's own, and two more seeds.
enum { MAX_APPROACHES = 4 };

// In the first four, either access goes first, and its thread then runs on or yields at once. A
// lost update shows in all of these, so the last lets the threads run without meeting.
enum { ORDER_APART = 4, ORDER_COUNT };

struct experiment {
    struct runner *runner;
    const struct witness *witness;
    const struct finding *finding;
    unsigned approach; // Which schedule leads up to the meeting.
};

struct ending {
    const struct actor *first; // The access that went first; NULL for ORDER_APART.
    bool has_harm;             // A bug that is no race followed,
    enum bug_kind harm;        // of this kind.
    uint64_t output_hash, stall_ns;
    enum run_result result;
    bool is_valid; // The run went as planned, and to its end.
};

static void make_plan(const struct experiment *experiment, unsigned order, struct plan *plan) {
    const struct plan *original = &experiment->witness->plan;
    struct plan_breakpoint meeting = race_meeting(experiment->finding, order % 2);
    if (order >= 2)
        meeting.lead = 1;
    plan_copy(plan, original);
    plan->breakpoint_count = 0;
    if (order != ORDER_APART)
        plan_add_breakpoint(plan, &meeting);
    plan_promote(plan, meeting.first.site);
    plan_promote(plan, meeting.second.site);
    plan->flags |= PLAN_CHECK;

    // Running on adds the least noise of its own. The witness's policy is known to get there.
    if (experiment->approach != 1 || order == ORDER_APART) {
        plan->policy = POLICY_RUN_ON;
        plan->seed += experiment->approach;
        return;
    }
    for (uint32_t i = 0; i < original->breakpoint_count; i++) {
        uint64_t site = original->breakpoints[i].first.site;
        if (site != meeting.first.site && site != meeting.second.site)
            plan_add_breakpoint(plan, &original->breakpoints[i]);
    }
}

static bool has_met(const struct run *run) {
    struct trace_record record;
    for (struct trace_reader reader = trace_read(run->trace, run->trace_size);
         trace_next(&reader, &record);)
        if (record.type == TRACE_MEETING &&
            ((const struct trace_meeting *)record.body)->breakpoint == 0)
            return true;
    return false;
}

static bool run_order(const struct experiment *experiment, unsigned order, struct ending *ending) {
    struct plan plan;
    struct run run;
    make_plan(experiment, order, &plan);
    if (!runner_may_run(experiment->runner) ||
        !runner_explore(experiment->runner, &plan, experiment->witness->input, &run))
        return false;
    g_autoptr(GArray) bugs = bugs_of_run(&run);
    g_autoptr(GBytes) output = executor_output(experiment->runner->executor);
    const struct bug *harm = bugs_find_harm(bugs);
    *ending = (struct ending){
        .first = order == ORDER_APART ? NULL
                                      : finding_actor(experiment->finding, ROLE_ACCESS, order % 2),
        .is_valid = (order == ORDER_APART || has_met(&run)) && (harm || run.result != RESULT_NONE),
        .has_harm = harm,
        .harm = harm ? harm->kind : BUG_RACE,
        .result = run.result,
        .output_hash = output ? g_bytes_hash(output) : 0,
        .stall_ns = run.stall_ns};
    return true;
}

static void set_impact(struct finding *finding, enum effect effect, const char *text) {
    finding->impact = (struct impact){effect, finding_keep(finding, text)};
}

// Says when `what` happens, given an ending in which it does and one in which it does not.
static void blame(const struct experiment *experiment, struct finding *finding, enum effect effect,
                  const char *what, const struct ending *with, const struct ending *without) {
    g_autofree char *place = frame_text(actor_frame(with->first), finding->source_root);
    g_autoptr(GString) text = g_string_new(what);
    if (!without)
        g_string_append(text, " in either order, but also when the accesses do not meet");
    else if (!without->first)
        g_string_append(text, " when the accesses meet, in either order");
    else
        g_string_append_printf(text, " when the %s at %s goes first", actor_verb(with->first),
                               place);
    if (with->stall_ns > experiment->witness->plan.max_stall_ns) {
        g_autofree char *hold = duration_format((double)with->stall_ns / 1e9);
        g_string_append_printf(text, ", after a hold of %s", hold);
    }
    set_impact(finding, without ? effect : EFFECT_UNTESTED, text->str);
}

// The run in which the accesses do not meet is only the last resort for a contrast.
static bool compare_endings(const struct experiment *experiment, const struct ending *endings,
                            struct finding *finding) {
    const struct ending *harmed = NULL, *unharmed = NULL, *failed = NULL, *passed = NULL;
    for (unsigned order = ORDER_COUNT; order-- > 0;) {
        const struct ending *ending = &endings[order];
        if (!ending->is_valid)
            continue;
        if (!ending->has_harm)
            unharmed = ending;
        else if (ending->first)
            harmed = ending;
        if (!ending->has_harm && ending->result != RESULT_FAILED)
            passed = ending;
        else if (!ending->has_harm && ending->first)
            failed = ending;
    }
    if (harmed) {
        const char *article = harmed->harm == BUG_ASSERTION ? "a failed" : "a";
        g_autofree char *what =
            g_strdup_printf("%s %s follows", article, bug_kind_name(harmed->harm));
        blame(experiment, finding, EFFECT_FATAL, what, harmed, unharmed);
    } else if (failed && passed) {
        blame(experiment, finding, EFFECT_FAILS_TEST, "the program fails", failed, passed);
    }
    return harmed || (failed && passed);
}

static void compare_outputs(const struct experiment *experiment, const struct ending *endings,
                            struct finding *finding) {
    bool differs = false;
    for (unsigned order = 1; order < ORDER_APART; order++)
        differs |= endings[order].is_valid && endings[order].output_hash != endings[0].output_hash;
    struct ending control;
    if (!differs)
        set_impact(finding, EFFECT_UNOBSERVED,
                   "both orders ended alike in these runs, which does not make the race harmless");
    else if (!run_order(experiment, 0, &control))
        return;
    else if (control.output_hash == endings[0].output_hash)
        set_impact(finding, EFFECT_OUTPUT, "the program's output differs between the two orders");
    else
        set_impact(finding, EFFECT_UNOBSERVED,
                   "both orders ended with the same status; the output varies in any case");
}

void impact_measure(struct runner *runner, const struct witness *witness, struct finding *finding) {
    struct experiment experiment = {runner, witness, finding, 0};
    struct ending endings[ORDER_COUNT] = {0};
    for (; !endings[0].is_valid || !endings[1].is_valid; experiment.approach++) {
        if (experiment.approach == MAX_APPROACHES) {
            set_impact(finding, EFFECT_UNTESTED,
                       "unknown: the accesses could not be run in both orders");
            return;
        }
        if (!run_order(&experiment, 0, &endings[0]) ||
            (endings[0].is_valid && !run_order(&experiment, 1, &endings[1])))
            return;
    }
    experiment.approach--;
    bool is_eventful = false;
    for (unsigned order = 0; order < ORDER_APART; order++) {
        if (order >= 2 && !run_order(&experiment, order, &endings[order]))
            break;
        is_eventful |= endings[order].has_harm || endings[order].result == RESULT_FAILED;
    }
    if (is_eventful && !run_order(&experiment, ORDER_APART, &endings[ORDER_APART]))
        return;
    if (!compare_endings(&experiment, endings, finding))
        compare_outputs(&experiment, endings, finding);
}
