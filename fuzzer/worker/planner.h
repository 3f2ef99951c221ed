// fuzzer/worker/planner.h: what to run next for one test, from either engine.
//
// The built-in engine asks the search for a plan and the corpus for an input, and nothing in it
// depends on real time. Under AFL++ the same two are asked through the custom mutator, about the
// queue entry that AFL++ chose. The probe always runs on the built-in engine.
#pragma once

#include "common/format/rng.h"
#include "fuzzer/afl/instance.h"
#include "fuzzer/exhaustive/exhaustive.h"
#include "fuzzer/inputs/corpus.h"
#include "fuzzer/search/search.h"

struct planner {
    struct search *search;
    struct exhaustive *exhaustive; // NULL if the options rule that out.
    struct corpus *corpus;         // NULL without inputs.
    struct afl_instance *afl;      // NULL on the built-in engine.
    size_t max_input_size;
    struct rng rng;

    // The run in hand.
    struct plan plan;
    GBytes *input;
    bool is_from_afl;
    bool is_from_search; // Not so when AFL++ changed only the input, or runs its seeds.
};

// Always fills in the run in hand. Fails, once, when afl-fuzz has died; the built-in engine goes
// on.
bool planner_next(struct planner *planner, GError **error);

// Must follow each planner_next().
void planner_answer(struct planner *planner, const struct run *run);

// `settings` needs no inputs; they come from the corpus.
bool planner_start_afl(struct planner *planner, struct afl_settings settings, GError **error);

// Also frees the search and the corpus.
void planner_clear(struct planner *planner);
