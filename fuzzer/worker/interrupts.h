// fuzzer/worker/interrupts.h: how a worker is told to end.
//
// A stop ends a search run at once, but lets the checker finish proving what it has in hand.
#pragma once

#include <signal.h>

#include "common/execution/executor.h"

#define WORKER_STOP_SIGNAL SIGUSR1
#define WORKER_ABANDON_SIGNAL SIGUSR2 // Also ends the checker's runs.

// Installs the handlers and unblocks all signals.
void interrupts_begin(void);

// Acts as a stop from `stop_us` on, and as an abandonment from `abandon_us` on, by the monotonic
// clock. Replaces the earlier pair.
void interrupts_set_deadlines(int64_t stop_us, int64_t abandon_us);

// Whether no run of any kind may begin.
bool interrupts_have_abandoned(void);

// executor_run(), such that a stop ends it.
bool interrupts_run(struct executor *executor, const struct run_request *request, struct run *run,
                    GError **error);
