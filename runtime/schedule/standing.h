// runtime/schedule/standing.h: keeps the witness of a long run short.
//
// Two threads may hand over to each other millions of times, always in the same way. Late in a run
// such a decision is recorded once, with DECISION_STANDS, and then only when it changes.
#pragma once

#include "common/plan.h"
#include "runtime/thread.h"

// Shorter runs record every decision, which lets shrinking remove each one alone.
enum { STANDING_AFTER_DECISIONS = 1 << 14 };

// For a choice that a replay will have to make too. Returns true if the decision that stands at its
// place says the same; otherwise `decision` stands there from now on, and must be recorded.
bool standing_covers(struct decision *decision);

// The thread that the standing decision at the next choice of `self` names, or NULL.
struct thread *standing_next(const struct thread *self);
