// common/execution/specification.h: what a harness's calls do when they are made one at a time.
//
// The code is its own specification, so each answer comes from a run. A run answers for every
// beginning of its order, and the answers are kept. An *order* is named by a rolling hash.
#pragma once

#include "common/execution/executor.h"

// Makes a run of the harness, without judging it. False if none can be made.
typedef bool sequential_runner(void *context, const struct run_request *request, struct run *run);

// All zero but for the first two is a new one.
struct specification {
    sequential_runner *run;
    void *context;
    uint64_t runs;                             // That it has made,
    uint64_t runs_earned;                      // and that a search could spare.
    GHashTable *answers;                       // Of struct answer, by order.
    bool is_varying[SCENARIO_MOST_OPERATIONS]; // One order has given it two results.
    unsigned
        confirmed[SCENARIO_MOST_OPERATIONS]; // How often a wrong result has stood a second look.
};

enum fate {
    FATE_UNKNOWN, // The run crashed or timed out before the call's end.
    FATE_RETURNS,
    FATE_BLOCKS, // With PACE_UNTIL_BLOCKED: as do all such calls before it, if it is the last.
};

// Of the last call of an order.
struct answer {
    enum fate fate;
    int64_t result;
};

void specification_clear(struct specification *specification);

// The order that `call` extends; the empty one is 0.
uint64_t order_with(uint64_t order, const struct scenario_call *call);

// NULL if no run has told. Valid until specification_tidy().
const struct answer *specification_find(const struct specification *specification, uint64_t order);

// Runs `calls`, which take turns, and keeps what they do. With `variant` 0 each thread runs until
// it blocks; others vary the schedule and the date, to show which results depend on those. `like`
// is the plan of the run that is judged. Returns false if no run could be made.
bool specification_learn(struct specification *specification, const struct scenario *calls,
                         const struct scenario_operations *operations, const struct plan *like,
                         unsigned variant);

// Between two judgements: forgets the answers if they have become too many.
void specification_tidy(struct specification *specification);
