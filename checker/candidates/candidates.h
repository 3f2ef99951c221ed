// checker/candidates/candidates.h: from lockset candidates to the plans that prove them.
//
// It runs nothing itself: feed it every run, and run the plans that it hands out. A proof shows up
// in such a run's trace as a TRACE_BUG.
#pragma once

#include <jansson.h>

#include "common/execution/executor.h"
#include "common/format/rng.h"
#include "common/format/trace.h"

struct candidates;

struct candidates *candidates_new(void);
void candidates_free(struct candidates *candidates);

// Takes in the run's candidates and proofs. Returns true if there was a new candidate.
bool candidates_observe(struct candidates *candidates, const struct run_request *request,
                        const struct run *run);

// Adds one that no single run showed, such as a prediction from locksets joined across runs.
// `request` is the run to start from. Returns true if it is new.
bool candidates_add(struct candidates *candidates, const struct trace_candidate *candidate,
                    const struct run_request *request);

enum candidate_urgency {
    CANDIDATES_NONE,
    CANDIDATES_TRIED,    // Each has had its best chances; more tries vary the schedule.
    CANDIDATES_UNTRIED,  // Some that synchronisation ordered, in the runs so far, await a try.
    CANDIDATES_PRESSING, // Some that nothing was seen to order await a try.
};

enum candidate_urgency candidates_urgency(const struct candidates *candidates);

// Fills `plan` with the next attempt, and `*input` with a reference to its input (or NULL).
// Returns false if there is no unproven candidate.
bool candidates_next(struct candidates *candidates, struct rng *rng, struct plan *plan,
                     GBytes **input);

size_t candidates_unproven(const struct candidates *candidates);

// How many of those nothing was seen to order, and no plan has been aimed at.
size_t candidates_untried(const struct candidates *candidates);

// Appends a JSON object for each of the `limit` most likely unproven ones that a run showed.
void candidates_list(const struct candidates *candidates, size_t limit, json_t *array);
