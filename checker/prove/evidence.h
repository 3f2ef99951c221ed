// checker/prove/evidence.h: do runs that lack a finding's bug show that it is fixed?
//
// They do if the code has changed, the test was given what it was given then, and a run got as far.
#pragma once

#include "checker/prove/runner.h"

// A fix may save a run some steps, but one that takes under half of them has left out its work.
static inline bool evidence_is_far_shorter(uint64_t steps, uint64_t steps_before) {
    return steps < steps_before / 2;
}

struct evidence;

// It borrows its arguments.
struct evidence *evidence_new(struct runner *runner, const struct stored_finding *stored);
void evidence_free(struct evidence *evidence);

// Takes a run that was not cut short. One with PLAN_DESCRIBE tells more.
void evidence_note(struct evidence *evidence, const struct run *run);

// NULL if the runs so far are proof enough; otherwise the difference, and the next step.
char *evidence_doubt(const struct evidence *evidence);

// For a finding that records no digests: whether code that it names is newer than its folder.
bool evidence_has_newer_code(const struct finding *finding, const char *folder);
