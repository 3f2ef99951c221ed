// fuzzer/afl/instance.h: one afl-fuzz, as a source of entries to run.
//
// AFL++ keeps the queue and chooses from it by the bitmap. If the test has inputs, an entry is one
// of those, which AFL++ mutates and trims itself, and it sees edges with their counts. Otherwise an
// entry is a plan (common/format/plan_codec.h), its mutator asks the planner for each new one, and
// it sees all coverage. It does nothing between afl_instance_next() and the next call, however long
// that is.
#pragma once

#include "common/execution/executor.h"
#include "fuzzer/afl/process.h"

enum { AFL_MAX_INPUT_SIZE = 992 << 10 };

// Returns a new entry. `parent` is that which AFL++ chose.
typedef GBytes *afl_planner(void *context, const struct plan *parent);

struct afl_instance;

struct afl_instance *afl_instance_start(const struct afl_settings *settings, afl_planner *planner,
                                        void *context, GError **error);
void afl_instance_free(struct afl_instance *instance);

// An input that was found elsewhere. AFL++ runs it before it mutates its next entry.
void afl_instance_offer(struct afl_instance *instance, GBytes *input);

// Waits for the next entry to run; `*is_planned` tells whether the mutator has just supplied it.
// Returns NULL with no error after a signal, or while a secondary instance starts. After an error,
// afl-fuzz is gone: free the instance.
GBytes *afl_instance_next(struct afl_instance *instance, bool *is_planned, GError **error);

// Must follow each entry, with its run.
void afl_instance_answer(struct afl_instance *instance, const struct run *run);
