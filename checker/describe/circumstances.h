// checker/describe/circumstances.h: what a finding's run depended on, and how far it got.
//
// checker/prove/evidence.h compares that with later runs.
#pragma once

#include "checker/finding/finding.h"
#include "common/execution/executor.h"

// `run` was made with PLAN_DESCRIBE. `digests` caches those of files, by path.
void circumstances_add(struct finding *finding, const struct target *target, const struct run *run,
                       GHashTable *digests);

// Too short to give the value away, or to confirm a guess. NULL stands for an unset variable.
uint64_t circumstances_digest(const char *name, const char *value);

// Likewise of a file's contents, or of a large one's size. 0 for anything but a regular file.
uint64_t circumstances_file_digest(const char *path);

// Adds the demangled names of the functions that the run entered to a set of strings that it owns.
void circumstances_list_functions(const struct run *run, GHashTable *names);
