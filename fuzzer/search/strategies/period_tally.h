// fuzzer/search/strategies/period_tally.h: the evidence for `exhausted_periods`.
//
// It remembers the schedules that checked runs followed, and walks through all that there are: with
// no thread standing for another, and with as many key points for each as any run has shown. The
// walk rests at the first schedule that has not been run. It starts again when a thread shows more
// key points, and all is forgotten when another site is promoted.
#pragma once

#include "fuzzer/search/knowledge/knowledge.h"
#include "fuzzer/search/strategies/period_walk.h"

// All zero is a tally of nothing.
struct period_tally {
    struct period_walk walk;
    unsigned bound; // Of the walk's schedule; 0 until two threads have had key points.
    struct key_set followed;
    unsigned sites; // Promoted in those runs.
    uint64_t input; // The hash of the one input.
    bool is_stuck;  // The walk's schedule was run, and could not be followed to the end.
    bool is_void;   // There are several inputs, workers or processes, or too many threads.
};

void period_tally_clear(struct period_tally *tally);

// Takes every run, after knowledge_learn().
void period_tally_observe(struct period_tally *tally, const struct knowledge *knowledge,
                          const struct observation *observation);

// The number of periods in the schedule that `walk` is waiting for, or 0 if there is none to run.
unsigned period_tally_open_bound(const struct period_tally *tally);

// Every schedule of up to this many periods has been followed; or 0.
unsigned period_tally_exhausted(const struct period_tally *tally);
