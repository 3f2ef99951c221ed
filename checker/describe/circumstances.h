// checker/describe/circumstances.h: what a finding's run depended on, and how far it got.
//
// This is the "run" field of a FINDING, which checker/prove/evidence.h compares with later runs.
#pragma once

#include "checker/describe/finding.h"
#include "common/execution/executor.h"

// `run` was made with PLAN_DESCRIBE. `digests` caches those of files, by path.
void circumstances_add(json_t *finding, const struct target *target, const struct run *run,
                       GHashTable *digests);

// "passed", "failed", "skipped", or "stopped" for a run that has no result.
const char *circumstances_ending(const struct run *run);

// Too short to give the value away, or to confirm a guess. NULL stands for an unset variable.
json_int_t circumstances_digest(const char *name, const char *value);

// Likewise of a file's contents, or of a large one's size. 0 for anything but a regular file.
json_int_t circumstances_file_digest(const char *path);

// Adds the demangled names of the functions that the run entered to a set of strings that it owns.
void circumstances_list_functions(const struct run *run, GHashTable *names);
