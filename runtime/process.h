// runtime/process.h: the runtime's life in one process.
//
// The library is preloaded into every process of a run, and stays inert until an instrumented
// module loads. From then on it schedules the process's threads.
#pragma once

#include <stdbool.h>

#include "common/format/channel.h"

struct thread;

// NULL when the program was not started by conzz.
extern struct channel *process_channel;

// A private copy of the plan's scalar fields, which a wild write into the channel cannot reach.
struct process_settings {
    uint64_t seed, max_stall_ns, focus, memory_limit;
    uint32_t policy, flags, depth, length, cpus;
};
extern struct process_settings process_settings;

extern char process_path[]; // Of the executable.
extern bool process_is_active;
extern bool process_has_sanitizer; // AddressSanitizer owns the heap and wraps our interposers.

static inline bool plan_has(enum plan_flag flag) { return process_settings.flags & flag; }

// Attaches to the channel, which may start the fork server. Does nothing the second time.
void process_start(void);

// Whether a loaded object was linked by conzz-cc, even if its constructor has not run yet.
bool process_has_instrumented_module(void);

// Starts scheduling, with the caller as the first thread.
void process_activate(void);

// Reads the plan from the channel, and arms it.
void process_take_plan(void);

// Call before a thread is made. The plan's seed and policy count only from the first such call, so
// that the set-up before it is the same under every plan.
void process_end_set_up(void);

// In the child of a fork by `self`, inside the runtime: forgets every other thread, and renames
// the process. `ordinal` counts the earlier forks of `self`.
void process_forked(struct thread *self, uint32_t ordinal);

// Writes the closing records, before an exit or an exec. Does nothing the second time.
void process_finish(void);

// After an exec that failed: there will be more to close.
void process_go_on(void);

// Ends the whole run, after a fatal bug has been recorded.
_Noreturn void process_stop(void);

// Ends the whole run as over the limit on memory.
_Noreturn void process_stop_over_memory(void);

// Ends the whole run because conzz cannot go on. The text gives the cause and the next step.
_Noreturn void process_refuse(const char *text);
