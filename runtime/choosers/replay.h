// runtime/choosers/replay.h: the chooser of a run that follows a witness (POLICY_REPLAY).
//
// A decision is found by where its thread stands, not by its place in a sequence. So a replay
// survives decisions that were removed, and stretches of the program that have changed.
#pragma once

#include "common/format/channel.h"

// Becomes the chooser, with the channel's decisions and choices.
void replay_begin(const struct channel *channel);

// By this process.
uint32_t replay_decisions_used(void);
void replay_forked(void);
