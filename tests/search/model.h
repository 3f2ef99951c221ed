// A stand-in for a target and the runtime, so that a search can be tested with no process: a few
// threads that each write one object some number of times.
#pragma once

#include "fuzzer/search/search.h"

enum { MODEL_MOST_THREADS = 4, MODEL_MOST_EVENTS = 64 };

struct model {
    unsigned threads, writes; // Threads have the keys 1, 2 and so on.
    bool are_twins;
    bool is_locked;                    // Every write is made under one lock.
    char order[MODEL_MOST_EVENTS + 1]; // Of the last run: a letter for each write, from 'A'.
    struct plan plan;                  // Of the last run.
};

// Takes the search's next plan, and shows it the run. Follows periods and branches; under any
// other policy the order is random.
void model_run(struct model *model, struct search *search);
