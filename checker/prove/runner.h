// checker/prove/runner.h: makes the checker's own runs, within a budget.
//
// Trouble is sticky: after an error or an interruption every run fails at once, so an experiment
// only has to stop, and its caller looks at `error` afterwards.
#pragma once

#include "checker/describe/describe.h"
#include "checker/prove/witnesses.h"

// What a campaign can spare for runs that it could do without. Quick runs are counted; slow ones
// are charged by their cost, so that a slow program still searches.
struct budget {
    int64_t quarter_runs;
    int64_t ns;
    int64_t quarter_study_runs; // For weak memory, whose searches take thousands of quick ones.
};

struct runner {
    struct executor *executor;
    struct describer *describer;
    struct budget *budget;            // NULL for no limit.
    bool (*has_time)(void *context);  // May be NULL.
    bool (*must_stop)(void *context); // May be NULL. Asked before every run.
    // May be NULL. Sees each run of runner_explore(), which can show bugs that nobody looked for.
    void (*on_run)(void *context, const struct run_request *request, const struct run *run);
    void *context;
    GArray *repairs;    // Of struct repair, for every run; may be NULL.
    bool is_repeatable; // Real time must decide nothing, so that one seed repeats one campaign.

    GError *error;
    bool is_stopped; // By `error`, or by an interruption.
    bool is_spending;
    bool has_refused;     // runner_may_run() has said no.
    uint64_t slow_run_ns; // What the last run cost, or 0 if it was quick.
    double hang_s;        // A run that lasts this long is taken to hang; 0 while that is unknown.
};

// A finding as it was stored.
struct stored_finding {
    const struct witness *witness;
    const struct finding *finding; // NULL for a witness on its own,
    const char *folder;            // as is this.
};

struct budget budget_initial(void);

// A run's real time; in a repeatable runner, an estimate of it from the run's steps and accesses.
uint64_t runner_cost_ns(const struct runner *runner, const struct run *run);

// Adds the checker's share of one of the campaign's own runs to the budget.
void runner_earn(struct runner *runner, const struct run *run);

// Tells the runner what a run of this target costs, before it has made one.
void runner_expect(struct runner *runner, const struct run *run);

// Whether an optional run may be made. If so, the next run is charged to the budget.
bool runner_may_run(struct runner *runner);

// A search of many quick runs. It makes them through its own `runner`, which `is_cheap` frees from
// that budget.
struct study {
    struct runner runner;
    bool is_cheap;
    uint64_t first_run;
};

struct study study_begin(const struct runner *runner);

// Charges `runner` for it, and passes on its error, its stop or its refusal.
void study_end(const struct study *study, struct runner *runner);

// For a run that must follow optional ones, whatever is left of the budget.
void runner_charge_next_run(struct runner *runner);

// Each returns false once the runner has stopped. `flags` are added to the witness's plan.
bool runner_explore(struct runner *runner, const struct plan *plan, GBytes *input, struct run *run);
bool runner_replay(struct runner *runner, const struct witness *witness, uint32_t flags,
                   struct run *run);

// A replay of one process that is cut once it has shown the race with that id.
bool runner_replay_until(struct runner *runner, const struct witness *witness, uint32_t flags,
                         uint64_t race, struct run *run);

// A replay that ends after `limit_s`, if the executor would allow more.
bool runner_replay_for(struct runner *runner, const struct witness *witness, uint32_t flags,
                       double limit_s, struct run *run);

// Hands over the runner's error, if it has one.
bool runner_finish(struct runner *runner, GError **error);

// For a witness that is to be stored: the fewest that have a majority, and may lose one.
enum { UNSTEADY_REPLAYS = 3 };

// Something that conzz does not control had a part in the run.
static inline bool run_is_unsteady(const struct run *run) {
    return run->is_loose || run->outside_waits > 0;
}

// The test failed, and not through a bug of another kind.
bool run_is_failure(const struct run *run);
