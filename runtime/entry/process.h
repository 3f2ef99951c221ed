// runtime/entry/process.h: the runtime's life in one process.
//
// The library is preloaded into every process of a run, and stays inert until an instrumented
// module loads. From then on it schedules the process's threads.
#pragma once

#include <stdbool.h>

#include "runtime/core/task.h"

// Attaches to the channel, which may start the fork server. Does nothing the second time.
void process_start(void);

// Whether a loaded object was linked by conzz-cc, even if its constructor has not run yet.
bool process_has_instrumented_module(void);

// Starts scheduling, with the caller as the first thread.
void process_activate(void);

// Reads the plan from the channel, and arms it.
void process_take_plan(void);

// In the child of a fork by `self`: returns the new process's key.
uint64_t process_forked(const struct task *self, uint32_t ordinal);

// Writes the closing records, before an exit or an exec. Does nothing the second time.
void process_finish(void);

// After an exec that failed: there will be more to close.
void process_go_on(void);
