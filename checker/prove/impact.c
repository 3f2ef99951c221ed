#include "checker/prove/impact.h"

#include "checker/checker.h"
#include "common/duration.h"
#include "common/plan_codec.h"

enum { MAX_APPROACHES = 4 };

// Either access goes first, and its thread then yields at once or runs on.
enum { ORDER_COUNT = 4 };

struct experiment {
    struct lab *lab;
    const struct witness *witness;
    const json_t *finding;
    unsigned approach; // Which schedule leads up to the meeting.
};

struct ending {
    const json_t *first; // The access that went first.
    bool has_met;
    const char *harm; // The kind of the bug that followed, or NULL.
    enum run_verdict verdict;
    uint64_t output_hash, stall_ns;
};

static struct plan_spot spot_of(const json_t *access) {
    return (struct plan_spot){.site = field_key(access, "site"),
                              .context = field_key(access, "context")};
}

static void make_plan(const struct experiment *experiment, unsigned order, struct plan *plan) {
    const struct plan *original = &experiment->witness->plan;
    struct plan_breakpoint meeting = {
        .first = spot_of(finding_actor(experiment->finding, ROLE_ACCESS, order % 2)),
        .second = spot_of(finding_actor(experiment->finding, ROLE_ACCESS, 1 - order % 2)),
        .lead = order < 2 ? PLAN_FOREVER : 1,
        .follow = PLAN_FOREVER,
        .patience = 8,
        .flags = BREAKPOINT_SAME_OBJECT | BREAKPOINT_UNHURRIED};
    plan_copy(plan, original);
    plan->breakpoint_count = 0;
    plan_add_breakpoint(plan, &meeting);
    plan_promote(plan, meeting.first.site);
    plan_promote(plan, meeting.second.site);
    plan->flags |= PLAN_CHECK;

    // Running on adds the least noise of its own. The witness's policy is known to get there.
    if (experiment->approach != 1) {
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
    if (!lab_may_run(experiment->lab) ||
        !lab_explore(experiment->lab, &plan, experiment->witness->input, &run))
        return false;
    g_autoptr(GArray) bugs = bugs_of_run(&run);
    g_autoptr(GBytes) output = executor_output(experiment->lab->executor);
    const struct bug *harm = bugs_find_harm(bugs);
    *ending = (struct ending){.first = finding_actor(experiment->finding, ROLE_ACCESS, order % 2),
                              .has_met = has_met(&run) && (harm || run.verdict != VERDICT_NONE),
                              .harm = harm ? bug_kind_name(harm->kind) : NULL,
                              .verdict = run.verdict,
                              .output_hash = output ? g_bytes_hash(output) : 0,
                              .stall_ns = run.stall_ns};
    return true;
}

static void set_impact(json_t *finding, const char *effect, const char *text) {
    json_t *impact = field_object(finding, "impact");
    field_set_text(impact, "effect", effect);
    field_set_text(impact, "text", text);
}

static void blame(const struct experiment *experiment, json_t *finding, const char *effect,
                  const char *what, const struct ending *ending) {
    g_autofree char *place = finding_place(finding, actor_frame(ending->first));
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s in a run where the %s at %s goes first", what,
                    actor_verb(ending->first), place);
    if (ending->stall_ns > experiment->witness->plan.max_stall_ns) {
        g_autofree char *hold = duration_format((double)ending->stall_ns / 1e9);
        g_string_append_printf(text, ", after a hold of %s", hold);
    }
    set_impact(finding, effect, text->str);
}

static bool compare_endings(const struct experiment *experiment, const struct ending *endings,
                            json_t *finding) {
    const struct ending *harmed = NULL, *unharmed = NULL, *failed = NULL, *passed = NULL;
    for (const struct ending *ending = endings; ending < endings + ORDER_COUNT; ending++) {
        if (!ending->has_met)
            continue;
        *(ending->harm ? &harmed : &unharmed) = ending;
        if (!ending->harm)
            *(ending->verdict == VERDICT_FAILED ? &failed : &passed) = ending;
    }
    if (harmed) {
        g_autofree char *what = g_strdup_printf(
            "%s %s follows", g_str_equal(harmed->harm, "assertion") ? "a failed" : "a",
            harmed->harm);
        g_autofree char *always = g_strconcat(what, " in both orders", NULL);
        if (unharmed)
            blame(experiment, finding, "fatal", what, harmed);
        else
            set_impact(finding, "fatal", always);
    } else if (failed && passed) {
        blame(experiment, finding, "verdict", "the program fails", failed);
    }
    return harmed || (failed && passed);
}

static void compare_outputs(const struct experiment *experiment, const struct ending *endings,
                            json_t *finding) {
    bool differs = false;
    for (unsigned order = 1; order < ORDER_COUNT; order++)
        differs |= endings[order].has_met && endings[order].output_hash != endings[0].output_hash;
    struct ending control;
    if (!differs)
        set_impact(finding, "unobserved",
                   "both orders ended alike in these runs, which does not make the race harmless");
    else if (!run_order(experiment, 0, &control))
        return;
    else if (control.output_hash == endings[0].output_hash)
        set_impact(finding, "output", "the program's output differs between the two orders");
    else
        set_impact(finding, "unobserved",
                   "both orders ended with the same status; the output varies in any case");
}

void impact_measure(struct lab *lab, const struct witness *witness, json_t *finding) {
    struct experiment experiment = {lab, witness, finding, 0};
    struct ending endings[ORDER_COUNT];
    for (; experiment.approach < MAX_APPROACHES; experiment.approach++) {
        for (unsigned order = 0; order < ORDER_COUNT; order++) {
            if (!run_order(&experiment, order, &endings[order]))
                return;
            if (order < 2 && !endings[order].has_met)
                break;
            if (order < ORDER_COUNT - 1)
                continue;
            if (!compare_endings(&experiment, endings, finding))
                compare_outputs(&experiment, endings, finding);
            return;
        }
    }
    set_impact(finding, "untested", "unknown: the accesses could not be run in both orders");
}

unsigned impact_rank(const json_t *finding) {
    static const char *const effects[] = {"fatal", "verdict", "output"};
    const json_t *impact = json_object_get(finding, "impact");
    if (finding_kind(finding) != BUG_RACE)
        return finding_kind(finding) == BUG_FAILURE;
    for (unsigned i = 0; i < G_N_ELEMENTS(effects); i++)
        if (field_is(impact, "effect", effects[i]))
            return i + 1;
    return field_is(impact, "effect", "unobserved") ? 5 : 4;
}
