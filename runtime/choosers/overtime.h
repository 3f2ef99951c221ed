// runtime/choosers/overtime.h: whether a hold goes on past its ordinary bounds.
//
// It does while the run is shorter than the program's runs are without holds, because the others
// may be on their way however dull their work looks. After that it does while they make progress
// (progress.h). The plan allows an effort for each (plan_allowance in common/format/plan.h).
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum hold_purpose {
    HOLD_EXIT,   // Lets the other threads get as far as they can before the process ends.
    HOLD_SEARCH, // One of many guesses.
    HOLD_PROOF,  // Of a race candidate.
};

extern uint32_t overtime_events; // enum hold_event

// A hold has reached a bound, though other threads could go on. Returns true if it goes on too.
bool overtime_is_granted(enum hold_purpose purpose);

// The same when the others wait for the outside, whose progress cannot be seen. `waited_ns` is the
// real time that the hold has cost.
bool overtime_may_await_outside(uint64_t waited_ns);
