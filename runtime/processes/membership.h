// runtime/processes/membership.h: how a process comes to share the turn, waits for it, and leaves.
//
// While the turn is elsewhere all its threads are parked, and one of them, the *porter*, listens
// for the bell. A process that is not a member schedules its own threads, and its waits for other
// processes take real time.
#pragma once

#include "runtime/core/task.h"

// Before the first process of a run starts another, or a client comes.
void membership_open(void);
void membership_await_client(void);

// In any other new process. The first returns when no member runs, so that the process can be
// named; the second, once its thread exists, returns with the turn.
void membership_knock(void);
void membership_enter(struct task *self);

// For a process that was passed over, or whose exec has failed.
void membership_rejoin(struct task *self);

// By an exit, or else by an exec.
void membership_leave(bool is_exit);
// Ends the other members, after a bug.
void membership_end_run(void);

// The scheduler's events of those names.
void membership_meet(unsigned stirs);
bool membership_may_pass(const struct task *proxy);
void membership_pass(struct task *proxy);
void membership_mind_door(struct task *self);
