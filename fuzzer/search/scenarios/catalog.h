// fuzzer/search/scenarios/catalog.h: a harness's operations, and the arguments that runs have seen
// them choose.
#pragma once

#include <glib.h>

#include "common/format/call_history.h"
#include "common/format/rng.h"

struct range {
    int64_t low, high;
};

struct signature {
    bool is_known;     // A call has returned.
    bool has_result;   // One that is not CONZZ_ANY or CONZZ_NO_EFFECT: `first_result`.
    bool is_revealing; // Its results vary, so it shows something of the state.
    int64_t first_result;
    unsigned count;
    struct range ranges[SCENARIO_MOST_ARGUMENTS];
};

struct catalog {
    struct scenario_operations operations;
    struct signature signatures[SCENARIO_MOST_OPERATIONS];
    bool has_wide_range; // Chance alone would not hit one value of it.
    GStringChunk *names;
};

void catalog_init(struct catalog *catalog, const struct scenario_operations *operations);
void catalog_clear(struct catalog *catalog);

// The history is of the same harness.
void catalog_learn(struct catalog *catalog, const struct call_history *history);

// A value for this argument of the call. Calls meet on equal keys, so it is often one that
// `scenario` has already.
int64_t catalog_draw_argument(const struct catalog *catalog, struct rng *rng,
                              const struct scenario *scenario, const struct scenario_call *call,
                              unsigned index);

// Calls meet on equal keys, and two arguments with one range are taken for the same kind of key.
// Copies this argument of `from` to the first such argument of `to`. False if there is none.
bool catalog_share_argument(const struct catalog *catalog, const struct scenario_call *from,
                            unsigned index, struct scenario_call *to);

// Gives the call new arguments, all of them.
void catalog_draw_arguments(const struct catalog *catalog, struct rng *rng,
                            const struct scenario *scenario, struct scenario_call *call);

// A call of any operation. It is in another lane if the operation has a thread of its own.
struct scenario_call catalog_draw_call(const struct catalog *catalog, struct rng *rng,
                                       const struct scenario *scenario, unsigned lane);

// Moves the call to `lane`, or else to its operation's own thread.
void catalog_place(const struct catalog *catalog, struct scenario_call *call, unsigned lane);

// A scenario as bytes for AFL++ to mutate: for each call its lane, its operation and its arguments.
// Any bytes are a scenario.
GBytes *catalog_encode(const struct catalog *catalog, const struct scenario *scenario);
void catalog_decode(const struct catalog *catalog, GBytes *bytes, struct scenario *scenario);
