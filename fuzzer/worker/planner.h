// fuzzer/worker/planner.h: what to run next for one test, from either engine.
//
// The built-in engine asks the search for a plan and the corpus for an input, and nothing in it
// depends on real time. AFL++ takes a share of the runs. Without inputs it chooses the plans that
// the search builds on. With them it makes inputs, which the search then has in its corpus. A
// harness's inputs are its scenarios. The probe always runs on the built-in engine.
#pragma once

#include "fuzzer/afl/instance.h"
#include "fuzzer/exhaustive/exhaustive.h"
#include "fuzzer/inputs/comparisons.h"
#include "fuzzer/inputs/corpus.h"
#include "fuzzer/search/search.h"

enum run_source { SOURCE_SEARCH, SOURCE_AFL, SOURCE_COMPARISONS, SOURCE_STORE };

struct planner {
    struct search *search;
    struct exhaustive *exhaustive;   // NULL if the options rule that out.
    struct corpus *corpus;           // NULL without inputs,
    struct comparisons *comparisons; // as is this.
    struct afl_instance *afl;        // NULL on the built-in engine.
    size_t max_input_size;
    uint64_t turns;
    uint64_t batch_ns; // Of the runs from AFL++'s last one on.

    // The run in hand.
    struct plan plan;
    GBytes *input;
    enum run_source source;
    bool is_from_search; // Its plan is, whoever asked for that.
};

// `seeds` (never empty) and `tokens` hold GBytes, and the second outlives the planner.
void planner_take_inputs(struct planner *planner, const GPtrArray *seeds, const GPtrArray *tokens,
                         uint64_t seed);

// Always fills in the run in hand. Fails, once, when afl-fuzz has died; the built-in engine goes
// on.
bool planner_next(struct planner *planner, GError **error);

struct run_request planner_request(const struct planner *planner);

// Must follow each planner_next().
void planner_answer(struct planner *planner, const struct run *run);

// After the search has seen the run. Returns true if its input is worth storing.
bool planner_observe_input(struct planner *planner, const struct run *run);

// `settings` needs nothing about inputs; they come from the corpus.
bool planner_start_afl(struct planner *planner, struct afl_settings settings, GError **error);

// Also frees the search and the corpus.
void planner_clear(struct planner *planner);
