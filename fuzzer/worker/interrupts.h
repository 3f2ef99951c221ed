// fuzzer/worker/interrupts.h: how a worker is told to end.
//
// A stop ends a search run at once, but lets the checker finish proving what it has in hand.
#pragma once

#include <signal.h>

#include "common/executor.h"

#define WORKER_STOP_SIGNAL SIGUSR1
#define WORKER_ABANDON_SIGNAL SIGUSR2 // Also ends the checker's runs.

// Installs the handlers and unblocks all signals.
void interrupts_begin(void);

// Stops whatever search run is in progress from `deadline_us` on, by the monotonic clock.
void interrupts_set_deadline(int64_t deadline_us);

// executor_run(), such that a stop ends it.
bool interrupts_run(struct executor *executor, const struct run_request *request, struct run *run,
                    GError **error);
