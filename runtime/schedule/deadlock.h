// runtime/schedule/deadlock.h: finds the states that a program can never leave, and ends the run.
#pragma once

#include "runtime/thread.h"

// `self` has just blocked. Reports a cycle of waits through it, even while other threads run.
void deadlock_check_cycle(struct thread *self);

// Reports a thread that has long been waiting for its own lock. That is not done at once, because
// some programs use a mutex as a semaphore that another thread unlocks.
void deadlock_check_self_waits(void);

// Whether the process has threads that we have never met, and that might wake one of ours.
bool deadlock_has_unknown_threads(void);

// Every thread is blocked for good.
_Noreturn void deadlock_report_standstill(void);

// Every thread is blocked for good, or spins in a loop that changes nothing.
_Noreturn void deadlock_report_livelock(void);
