// fuzzer/afl/instance.h: one afl-fuzz, as a source of entries to run (common/format/plan_codec.h).
//
// AFL++ keeps the queue and chooses from it by the bitmap; its mutator asks the planner for each
// new entry. It does nothing between afl_instance_next() and the next call, however long that is.
#pragma once

#include "common/format/plan.h"
#include "fuzzer/afl/process.h"

enum { AFL_MAX_INPUT_SIZE = 992 << 10 }; // Leaves room for any plan.

// Returns a new entry. `parent` and `input` come from the entry that AFL++ chose; with
// `is_mutant`, AFL++ has just changed that input.
typedef GBytes *afl_planner(void *context, const struct plan *parent, GBytes *input,
                            bool is_mutant);

struct afl_instance;

struct afl_instance *afl_instance_start(const struct afl_settings *settings, afl_planner *planner,
                                        void *context, GError **error);
void afl_instance_free(struct afl_instance *instance);

// Waits for the next entry to run; `*is_planned` tells whether the planner has just made it.
// Returns NULL with no error after a signal, or while a secondary instance starts. After an error,
// afl-fuzz is gone: free the instance.
GBytes *afl_instance_next(struct afl_instance *instance, bool *is_planned, GError **error);

// Must follow each entry, with the bitmap of its run.
void afl_instance_answer(struct afl_instance *instance, const uint8_t *bitmap);
