// runtime/processes/strangers.h: the processes of a run that do not share its turn.
//
// A shell, `cat`, or an instrumented program that is still being loaded. The holder of the turn
// lets them get as far as they can before it goes on, so that they act at the same step of every
// run. One that may yet act by itself is *lively*. A run with none of those is *calm*: its clock
// may jump, and its threads can be deadlocked.
#pragma once

#include <stdbool.h>

// Callers have a claim on the turn. Returns true if the strangers are not those of the last look.
bool strangers_settle(void);

// Whether the last look found any.
bool strangers_exist(void);
// Whether one that was lively then is still there, so that another look would change nothing.
bool strangers_stay_lively(void);

// A thread that is taking its process out of the run, or into another program.
void strangers_await_thread(int tid);
