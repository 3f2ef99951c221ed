// runtime/schedule/replay.h: POLICY_REPLAY, which follows a witness's decisions.
//
// A decision is found by where its thread stands, not by its place in a sequence. So a replay
// survives decisions that were removed, and stretches of the program that have changed.
#pragma once

#include "runtime/schedule/choice.h"

extern uint32_t replay_decisions_used;

void replay_begin(const struct decision *decisions, uint32_t count);

// Whether a decision applies to the thread's next choice.
bool replay_has_decision(const struct thread *self);

struct choice replay_choose(struct thread *self, enum offer offer);
