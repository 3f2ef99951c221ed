// runtime/core/standing.h: keeps the witness of a long run short.
//
// Threads may hand over to each other millions of times, always to the same one or to several in
// rotation. Late in a run such a decision is recorded once, with DECISION_STANDS. It then stands
// for each later hand-over at its place that comes after one to the same thread as it did.
//
// A recording and its replay make the same calls of standing_note(), and so expect the same.
#pragma once

#include "common/format/plan.h"
#include "runtime/core/task.h"

// Shorter runs record every decision, which lets shrinking remove each one alone.
enum { STANDING_AFTER_DECISIONS = 1 << 14 };

// All zero is one in which nothing stands.
struct standing {
    struct table last_next; // By place: the key of the thread that was last chosen there.
    struct table decisions; // By place and that key.
};

// The decision that stands for the next choice of `self`, or NULL.
const struct decision *standing_expected(const struct standing *standing, const struct task *self);

// The next choice of `self` is `decision`, which has DECISION_STANDS. Returns true if it was
// expected; otherwise it stands from now on, and must be recorded.
bool standing_note(struct standing *standing, const struct task *self,
                   const struct decision *decision);
