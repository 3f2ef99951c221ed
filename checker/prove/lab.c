#include "checker/prove/lab.h"

#include "common/format/plan_codec.h"

// The checker starts with enough for a few findings, and then gets a fifth of the campaign.
enum { INITIAL_RUNS = 1000, SHARE = 4 };
#define INITIAL_NS 4000000000LL
#define QUICK_CPU_NS 25000000ULL
#define QUICK_WALL_NS 200000000ULL

// Roughly what a scheduling point and a recorded access take.
enum { STEP_NS = 1500, ACCESS_NS = 20 };

// These leave room for a loaded machine, and for a check run that follows a plain one.
enum { SHORTEST_HANG_S = 5, HANG_FACTOR = 50 };

struct budget budget_initial(void) {
    return (struct budget){INITIAL_RUNS * SHARE, INITIAL_NS};
}

uint64_t lab_cost_ns(const struct lab *lab, const struct run *run) {
    if (!lab->is_repeatable || !run_has_finished(run))
        return run->wall_ns;
    return MIN(run->steps, UINT32_MAX) * STEP_NS + MIN(run->accesses, UINT32_MAX) * ACCESS_NS;
}

void lab_earn(struct lab *lab, const struct run *run) {
    lab->budget->quarter_runs++;
    lab->budget->ns += (int64_t)(lab_cost_ns(lab, run) / SHARE);
}

static bool is_quick(const struct lab *lab, const struct run *run) {
    if (lab->is_repeatable)
        return lab_cost_ns(lab, run) < QUICK_CPU_NS;
    return run->cpu_ns < QUICK_CPU_NS && run->wall_ns < QUICK_WALL_NS &&
           (!run_is_unsteady(run) || run->wall_ns < QUICK_CPU_NS);
}

void lab_expect(struct lab *lab, const struct run *run) {
    lab->slow_run_ns = is_quick(lab, run) ? 0 : lab_cost_ns(lab, run);
    if (run_has_finished(run))
        lab->hang_s =
            MAX(lab->hang_s, MAX(SHORTEST_HANG_S, HANG_FACTOR * (double)run->wall_ns / 1e9));
}

static bool can_afford_run(struct lab *lab) {
    if (lab->is_stopped || (lab->has_time && !lab->has_time(lab->context)))
        return false;
    if (!lab->budget)
        return true;
    lab->is_spending = lab->slow_run_ns ? lab->budget->ns >= (int64_t)lab->slow_run_ns
                                        : lab->budget->quarter_runs >= SHARE;
    return lab->is_spending;
}

bool lab_may_run(struct lab *lab) {
    bool may = can_afford_run(lab);
    lab->has_refused |= !may;
    return may;
}

void lab_charge_next_run(struct lab *lab) { lab->is_spending = lab->budget != NULL; }

// A `limit_s` of 0 leaves the executor's own, and so does a longer one.
static bool run_within(struct lab *lab, const struct run_request *request, double limit_s,
                       struct run *run) {
    double usual_s = executor_timeout(lab->executor);
    if (limit_s > 0 && (usual_s <= 0 || limit_s < usual_s))
        executor_set_timeout(lab->executor, limit_s);
    bool is_made = executor_run(lab->executor, request, run, &lab->error);
    executor_set_timeout(lab->executor, usual_s);
    return is_made && run->outcome != RUN_INTERRUPTED;
}

static bool lab_run(struct lab *lab, const struct run_request *request, double limit_s,
                    struct run *run) {
    // A run that the campaign could do without is not worth a long wait.
    if (lab->is_stopped || (lab->must_stop && lab->must_stop(lab->context)) ||
        !run_within(lab, request, lab->is_spending ? lab->hang_s : limit_s, run)) {
        lab->is_stopped = true;
        return false;
    }
    lab_expect(lab, run);
    if (lab->is_spending && lab->slow_run_ns)
        lab->budget->ns -= (int64_t)lab->slow_run_ns;
    else if (lab->is_spending)
        lab->budget->quarter_runs -= SHARE;
    lab->is_spending = false;
    return true;
}

bool lab_explore(struct lab *lab, const struct plan *plan, GBytes *input, struct run *run) {
    struct run_request request = {.plan = plan, .input = input};
    if (!lab_run(lab, &request, 0, run))
        return false;
    if (lab->on_run)
        lab->on_run(lab->context, &request, run);
    return true;
}

void witness_replay_plan(const struct witness *witness, uint32_t flags, struct plan *plan) {
    plan_copy(plan, &witness->plan);
    plan->policy = POLICY_REPLAY;
    plan->flags |= PLAN_CHECK | flags;
}

bool lab_replay_for(struct lab *lab, const struct witness *witness, uint32_t flags, double limit_s,
                    struct run *run) {
    struct plan plan;
    witness_replay_plan(witness, flags, &plan);
    return lab_run(lab, &(struct run_request){&plan, witness->input, witness->decisions}, limit_s,
                   run);
}

bool lab_replay(struct lab *lab, const struct witness *witness, uint32_t flags, struct run *run) {
    return lab_replay_for(lab, witness, flags, 0, run);
}

bool lab_finish(struct lab *lab, GError **error) {
    if (!lab->error)
        return true;
    g_propagate_error(error, g_steal_pointer(&lab->error));
    return false;
}

static struct plan_spot actor_spot(const struct actor *actor) {
    return (struct plan_spot){.site = actor->site, .context = actor->context};
}

struct plan_breakpoint race_meeting(const struct finding *finding, size_t first) {
    return (struct plan_breakpoint){.first = actor_spot(finding_actor(finding, ROLE_ACCESS, first)),
                                    .second =
                                        actor_spot(finding_actor(finding, ROLE_ACCESS, 1 - first)),
                                    .lead = PLAN_FOREVER,
                                    .follow = PLAN_FOREVER,
                                    .patience = 8,
                                    .flags = BREAKPOINT_SAME_OBJECT | BREAKPOINT_UNHURRIED};
}

GArray *decisions_of_run(const struct run *run, uint32_t limit) {
    GArray *decisions = g_array_new(false, false, sizeof(struct decision));
    struct trace_record record;
    for (struct trace_reader reader = trace_read(run->trace, run->trace_size);
         decisions->len < MIN(limit, CHANNEL_MAX_DECISIONS) && trace_next(&reader, &record);)
        if (record.type == TRACE_DECISION)
            g_array_append_vals(decisions, record.body, 1);
    return decisions;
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
    plan_copy(&witness->plan, request->plan);
    witness->plan.flags &= ~(uint32_t)(PLAN_DESCRIBE | PLAN_LIST_FAULTS | PLAN_LIST_SHARED);
    if (witness->plan.policy == POLICY_REPLAY)
        witness->plan.policy = POLICY_RUN_ON;
    return witness;
}

struct witness *witness_copy(const struct witness *witness) {
    struct witness *copy = g_memdup2(witness, sizeof *witness);
    copy->target = target_copy(witness->target);
    copy->input = witness->input ? g_bytes_ref(witness->input) : NULL;
    copy->decisions = g_array_copy(witness->decisions);
    return copy;
}

bool run_is_failure(const struct run *run) {
    if (run->result != RESULT_FAILED)
        return false;
    g_autoptr(GArray) bugs = bugs_of_run(run);
    return !bugs_find_harm(bugs);
}
