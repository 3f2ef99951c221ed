#include "checker/prove/witnesses.h"

#include "common/format/plan_codec.h"
#include "common/format/trace_reader.h"

static GArray *records_of_run(const struct run *run, enum trace_type type, guint size,
                              uint32_t limit) {
    GArray *records = g_array_new(false, false, size);
    struct trace_record record;
    for (struct trace_reader reader = trace_read(run->trace, run->trace_size);
         records->len < limit && trace_next(&reader, &record);)
        if (record.type == type)
            g_array_append_vals(records, record.body, 1);
    return records;
}

GArray *decisions_of_run(const struct run *run, uint32_t limit) {
    return records_of_run(run, TRACE_DECISION, sizeof(struct decision),
                          MIN(limit, CHANNEL_MAX_DECISIONS));
}

void witness_take_choices(struct witness *witness, const struct run *run) {
    g_clear_pointer(&witness->choices, g_array_unref);
    witness->choices =
        records_of_run(run, TRACE_CHOICE, sizeof(struct choice), CHANNEL_MAX_CHOICES);
}

GArray *choices_of_memory(const GArray *choices, bool are_wanted) {
    GArray *chosen = g_array_new(false, false, sizeof(struct choice));
    for (guint i = 0; i < choices->len; i++)
        if (choice_is_of_memory(g_array_index(choices, struct choice, i).kind) == are_wanted)
            g_array_append_vals(chosen, &g_array_index(choices, struct choice, i), 1);
    return chosen;
}

unsigned decisions_forced(const GArray *decisions, uint32_t limit) {
    unsigned count = 0;
    for (guint i = 0; i < MIN(decisions->len, limit); i++)
        count += g_array_index(decisions, struct decision, i).flags & DECISION_FORCED;
    return count;
}

struct witness *witness_of_run(const struct target *target, const struct run_request *request,
                               const struct run *run) {
    struct witness *witness = g_new0(struct witness, 1);
    witness->target = target_copy(target);
    witness->input = request->input ? g_bytes_ref(request->input) : NULL;
    witness->decisions = decisions_of_run(run, UINT32_MAX);
    witness_take_choices(witness, run);
    plan_copy(&witness->plan, request->plan);
    witness->plan.flags &= ~(uint32_t)(PLAN_DESCRIBE | PLAN_LIST_FAULTS | PLAN_LIST_SHARED);
    if (witness->plan.policy == POLICY_SCRIPT)
        witness->plan.share_count = 0;
    if (witness->plan.policy == POLICY_REPLAY || witness->plan.policy == POLICY_SCRIPT)
        witness->plan.policy = POLICY_RUN_ON;
    if (plan_is_survey(&witness->plan))
        plan_drop_anchor(&witness->plan);
    witness->plan.anchor.window = witness->plan.anchor.is_replay_late = 0;
    if (run->anchor.is_reached && !run->is_loose && !run->outside_waits) {
        witness->trunk_decisions = run->anchor.decisions;
        witness->branch_work =
            1 + MAX(run_work_since_anchor(run),
                    request->plan->anchor.is_timed ? run->cpu_ns / EFFORT_NS : 0);
        witness->branch = witness->plan.anchor;
        witness->branch.window = request->plan->anchor.window
                                     ? request->plan->anchor.window
                                     : (uint32_t)MIN(witness->branch_work, UINT32_MAX);
    }
    return witness;
}

struct witness *witness_copy(const struct witness *witness) {
    struct witness *copy = g_memdup2(witness, sizeof *witness);
    copy->target = target_copy(witness->target);
    copy->input = witness->input ? g_bytes_ref(witness->input) : NULL;
    copy->decisions = g_array_copy(witness->decisions);
    copy->choices = g_array_copy(witness->choices);
    return copy;
}

struct run_request witness_request(const struct witness *witness, uint32_t flags,
                                   struct plan *plan) {
    plan_copy(plan, &witness->plan);
    plan->policy = POLICY_REPLAY;
    plan->flags |= PLAN_CHECK | flags;
    return (struct run_request){.plan = plan,
                                .input = witness->input,
                                .decisions = witness->decisions,
                                .choices = witness->choices,
                                .sought_bug = witness->id};
}

static struct plan_spot actor_spot(const struct actor *actor) {
    return (struct plan_spot){.site = actor->site, .context = actor->context};
}

struct plan_breakpoint race_meeting(const struct finding *finding, size_t first) {
    return (struct plan_breakpoint){
        .first = actor_spot(finding_actor(finding, ROLE_ACCESS, first)),
        .second = actor_spot(finding_actor(finding, ROLE_ACCESS, 1 - first)),
        .lead = PLAN_FOREVER,
        .follow = PLAN_FOREVER,
        .patience = 8, // The two may be on one object only at a later visit.

        .flags = BREAKPOINT_SAME_OBJECT | BREAKPOINT_UNHURRIED};
}
