// runtime/core/handover.h: how the turn passes from one thread to another.
#pragma once

#include "runtime/core/task.h"

// After this the caller must touch no runtime state until it has the turn again.
void handover_give(struct task *next);

// Makes a parked thread call `shortcut.freeze`, and then wait on.
void handover_freeze(struct task *task);

// Makes a thread that is parked, or about to be, call event_mind_door() and then wait on.
void handover_make_porter(struct task *task);

// Parks the calling thread. Returns false if `timeout_ns` of real time pass without its turn.
bool handover_await(struct task *self, uint64_t timeout_ns);

// Keeps a hand-over cheap with up to `count` threads parked, which is a power of two.
void handover_expect_threads(unsigned count);
