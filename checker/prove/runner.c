#include "checker/prove/runner.h"

// The checker starts with enough for a few findings, and then gets a fifth of the campaign.
enum { INITIAL_RUNS = 1000, INITIAL_STUDY_RUNS = 16000, RUNS_PER_OWN_RUN = 4 };
#define INITIAL_NS 4000000000LL

// So the first INITIAL_RUNS quick runs take 25 s of CPU time at most. A loaded machine stretches
// real time, which should not change what a campaign does, so that has more room.
#define QUICK_CPU_NS 25000000ULL
#define QUICK_WALL_NS 200000000ULL

// Roughly what a scheduling point and a recorded access take.
enum { STEP_NS = 1500, ACCESS_NS = 20 };

// These leave room for a loaded machine, and for a check run that follows a plain one.
enum { SHORTEST_HANG_S = 5, HANG_FACTOR = 50 };

struct budget budget_initial(void) {
    return (struct budget){INITIAL_RUNS * RUNS_PER_OWN_RUN, INITIAL_NS,
                           INITIAL_STUDY_RUNS * RUNS_PER_OWN_RUN};
}

uint64_t runner_cost_ns(const struct runner *runner, const struct run *run) {
    if (!runner->is_repeatable || !run_has_finished_or_was_cut(run))
        return run->wall_ns;
    struct run_anchor spared = run->path == PATH_BRANCH ? run->anchor : (struct run_anchor){0};
    return MIN(run->steps - spared.steps, UINT32_MAX) * STEP_NS +
           MIN(run->accesses - spared.accesses, UINT32_MAX) * ACCESS_NS;
}

void runner_earn(struct runner *runner, const struct run *run) {
    runner->budget->quarter_runs++;
    runner->budget->quarter_study_runs++;
    runner->budget->ns += (int64_t)(runner_cost_ns(runner, run) / RUNS_PER_OWN_RUN);
}

static bool is_quick(const struct runner *runner, const struct run *run) {
    if (runner->is_repeatable)
        return runner_cost_ns(runner, run) < QUICK_CPU_NS;
    return run->cpu_ns < QUICK_CPU_NS && run->wall_ns < QUICK_WALL_NS &&
           (!run_is_unsteady(run) || run->wall_ns < QUICK_CPU_NS);
}

void runner_expect(struct runner *runner, const struct run *run) {
    runner->slow_run_ns = is_quick(runner, run) ? 0 : runner_cost_ns(runner, run);
    if (run_has_finished(run))
        runner->hang_s =
            MAX(runner->hang_s, MAX(SHORTEST_HANG_S, HANG_FACTOR * (double)run->wall_ns / 1e9));
}

static bool can_afford_run(struct runner *runner) {
    if (runner->is_stopped || (runner->has_time && !runner->has_time(runner->context)))
        return false;
    if (!runner->budget)
        return true;
    runner->is_spending = runner->slow_run_ns ? runner->budget->ns >= (int64_t)runner->slow_run_ns
                                              : runner->budget->quarter_runs >= RUNS_PER_OWN_RUN;
    return runner->is_spending;
}

bool runner_may_run(struct runner *runner) {
    bool may = can_afford_run(runner);
    runner->has_refused |= !may;
    return may;
}

struct study study_begin(const struct runner *runner) {
    bool is_cheap =
        !runner->slow_run_ns && (!runner->budget || runner->budget->quarter_study_runs > 0);
    struct study study = {*runner, is_cheap, executor_total_runs()};
    if (is_cheap)
        study.runner.budget = NULL;
    return study;
}

void study_end(const struct study *study, struct runner *runner) {
    if (study->is_cheap && runner->budget)
        runner->budget->quarter_study_runs -=
            (int64_t)(executor_total_runs() - study->first_run) * RUNS_PER_OWN_RUN;
    runner->error = study->runner.error;
    runner->is_stopped = study->runner.is_stopped;
    runner->has_refused |= study->runner.has_refused;
}

void runner_charge_next_run(struct runner *runner) { runner->is_spending = runner->budget != NULL; }

// A `limit_s` of 0 leaves the executor's own, and so does a longer one.
static bool run_within(struct runner *runner, const struct run_request *request, double limit_s,
                       struct run *run) {
    double usual_s = executor_timeout(runner->executor);
    if (limit_s > 0 && (usual_s <= 0 || limit_s < usual_s))
        executor_set_timeout(runner->executor, limit_s);
    struct run_request repaired = *request;
    repaired.repairs = runner->repairs;
    bool is_made = executor_run(runner->executor, &repaired, run, &runner->error);
    executor_set_timeout(runner->executor, usual_s);
    return is_made && run->outcome != RUN_INTERRUPTED;
}

static bool runner_run(struct runner *runner, const struct run_request *request, double limit_s,
                       struct run *run) {
    // A run that the campaign could do without is not worth a long wait.
    if (runner->is_stopped || (runner->must_stop && runner->must_stop(runner->context)) ||
        !run_within(runner, request, runner->is_spending ? runner->hang_s : limit_s, run)) {
        runner->is_stopped = true;
        return false;
    }
    runner_expect(runner, run);
    if (runner->is_spending && runner->slow_run_ns)
        runner->budget->ns -= (int64_t)runner->slow_run_ns;
    else if (runner->is_spending)
        runner->budget->quarter_runs -= RUNS_PER_OWN_RUN;
    runner->is_spending = false;
    return true;
}

bool runner_explore(struct runner *runner, const struct plan *plan, GBytes *input,
                    struct run *run) {
    struct run_request request = {.plan = plan, .input = input};
    if (!runner_run(runner, &request, 0, run))
        return false;
    if (runner->on_run)
        runner->on_run(runner->context, &request, run);
    return true;
}

bool runner_replay_until(struct runner *runner, const struct witness *witness, uint32_t flags,
                         uint64_t race, struct run *run) {
    struct plan plan;
    struct run_request request = witness_request(witness, flags, &plan);
    request.cut_at = race;
    return runner_run(runner, &request, runner->hang_s, run);
}

bool runner_replay_for(struct runner *runner, const struct witness *witness, uint32_t flags,
                       double limit_s, struct run *run) {
    struct plan plan;
    struct run_request request = witness_request(witness, flags, &plan);
    return runner_run(runner, &request, limit_s, run);
}

bool runner_replay(struct runner *runner, const struct witness *witness, uint32_t flags,
                   struct run *run) {
    return runner_replay_for(runner, witness, flags, 0, run);
}

bool runner_finish(struct runner *runner, GError **error) {
    if (!runner->error)
        return true;
    g_propagate_error(error, g_steal_pointer(&runner->error));
    return false;
}

bool run_is_failure(const struct run *run) {
    if (run->result != RESULT_FAILED)
        return false;
    g_autoptr(GArray) bugs = bugs_of_run(run);
    return !bugs_find_harm(bugs);
}
