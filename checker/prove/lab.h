// checker/prove/lab.h: where the checker makes runs of its own.
//
// Trouble is sticky: after an error or an interruption every run fails at once, so an experiment
// only has to stop, and its caller looks at `error` afterwards.
#pragma once

#include "checker/describe/describe.h"
#include "common/format/witness.h"

// What a campaign can spare for runs that it could do without. Quick runs are counted; slow ones
// are charged by their cost, so that a slow program still searches.
struct budget {
    int64_t quarter_runs;
    int64_t ns;
};

struct lab {
    struct executor *executor;
    struct describer *describer;
    struct budget *budget;            // NULL for no limit.
    bool (*has_time)(void *context);  // May be NULL.
    bool (*must_stop)(void *context); // May be NULL. Asked before every run.
    // May be NULL. Sees each run of lab_explore(), which can show bugs that nobody looked for.
    void (*on_run)(void *context, const struct run_request *request, const struct run *run);
    void *context;
    bool is_repeatable; // Real time must decide nothing, so that one seed repeats one campaign.

    GError *error;
    bool is_stopped; // By `error`, or by an interruption.
    bool is_spending;
    bool has_refused;     // lab_may_run() has said no.
    uint64_t slow_run_ns; // What the last run cost, or 0 if it was quick.
    double hang_s;        // A run that lasts this long is taken to hang; 0 while that is unknown.
};

// A finding as it was stored.
struct stored {
    const struct witness *witness;
    const struct finding *finding; // NULL for a witness on its own,
    const char *folder;            // as is this.
};

struct budget budget_initial(void);

// A run's real time; in a repeatable lab, an estimate of it from the run's steps and accesses.
uint64_t lab_cost_ns(const struct lab *lab, const struct run *run);

// Adds the checker's share of one of the campaign's own runs to the budget.
void lab_earn(struct lab *lab, const struct run *run);

// Tells the lab what a run of this target costs, before it has made one.
void lab_expect(struct lab *lab, const struct run *run);

// Whether an optional run may be made. If so, the next run is charged to the budget.
bool lab_may_run(struct lab *lab);

// For a run that must follow optional ones, whatever is left of the budget.
void lab_charge_next_run(struct lab *lab);

// Each returns false once the lab has stopped. `flags` are added to the witness's plan.
bool lab_explore(struct lab *lab, const struct plan *plan, GBytes *input, struct run *run);
bool lab_replay(struct lab *lab, const struct witness *witness, uint32_t flags, struct run *run);

// A replay that ends after `limit_s`, if the executor would allow more.
bool lab_replay_for(struct lab *lab, const struct witness *witness, uint32_t flags, double limit_s,
                    struct run *run);

// Hands over the lab's error, if it has one.
bool lab_finish(struct lab *lab, GError **error);

// The plan that replays a witness.
void witness_replay_plan(const struct witness *witness, uint32_t flags, struct plan *plan);

// Makes the two accesses of a race wait for each other; number `first` then runs on.
struct plan_breakpoint race_meeting(const struct finding *finding, size_t first);

// The witness of a run, with no id or kind yet.
struct witness *witness_of_run(const struct target *target, const struct run_request *request,
                               const struct run *run);
struct witness *witness_copy(const struct witness *witness);

// The first `limit` decisions that a run took.
GArray *decisions_of_run(const struct run *run, uint32_t limit);

// How many of the first `limit` decisions are preemptions.
unsigned decisions_forced(const GArray *decisions, uint32_t limit);

enum { UNSTEADY_REPLAYS = 3 }; // For a witness that is to be stored.

// Something that conzz does not control had a part in the run.
static inline bool run_is_unsteady(const struct run *run) {
    return run->is_loose || run->outside_waits > 0;
}

// The test failed, and not through a bug of another kind.
bool run_is_failure(const struct run *run);
