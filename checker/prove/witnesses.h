// checker/prove/witnesses.h: witnesses from runs, and plans from witnesses and findings.
#pragma once

#include "checker/finding/finding.h"
#include "common/format/witness.h"

// The witness of a run, with no id or kind yet.
struct witness *witness_of_run(const struct target *target, const struct run_request *request,
                               const struct run *run);
struct witness *witness_copy(const struct witness *witness);

// The first `limit` decisions that a run took.
GArray *decisions_of_run(const struct run *run, uint32_t limit);

// Replaces the witness's choices with those that the run made.
void witness_take_choices(struct witness *witness, const struct run *run);

// A copy of those that only weak memory allows, or of all the others.
GArray *choices_of_memory(const GArray *choices, bool are_wanted);

// How many of the first `limit` decisions are preemptions.
unsigned decisions_forced(const GArray *decisions, uint32_t limit);

// The request that replays a witness. It points to `plan`, which is filled in.
struct run_request witness_request(const struct witness *witness, uint32_t flags,
                                   struct plan *plan);

// Makes the two accesses of a race wait for each other; number `first` then runs on.
struct plan_breakpoint race_meeting(const struct finding *finding, size_t first);
