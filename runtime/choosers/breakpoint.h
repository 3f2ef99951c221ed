// runtime/choosers/breakpoint.h: parks threads so that two operations meet (common/format/plan.h).
//
// This is CONZZER's deterministic breakpoint control, with no real delay: a hold ends when the
// partner arrives, or when nothing else can run. Otherwise it has bounds on steps, on jumps of the
// clock and on polls, which it passes while the others may be on their way (overtime.h).
#pragma once

#include "common/format/plan.h"
#include "runtime/core/events.h"
#include "runtime/core/task.h"

// Why a thread is TASK_HELD.
struct task_hold {
    struct breakpoint *breakpoint; // NULL for the hold before an exit.
    uint64_t until_step;
    uint32_t jumps;           // Of the clock, past it.
    uint64_t outside_wait_ns; // Real time spent waiting for the outside on its account.
};

DEFINE_TASK_PART(hold)

void breakpoints_arm(const struct plan_breakpoint *planned, unsigned count);

// Decides which of several holds ends first, and where recurring ones fall.
void breakpoints_seed(uint64_t seed);

// The thread is about to perform its intent, at a point that has a breakpoint. Returns true if it
// is now held, or has met a partner.
bool breakpoints_arrive(struct task *self);

// Holds the thread until nothing else can run.
void breakpoints_hold(struct task *self);

// Ends the holds whose step budget is spent.
void breakpoints_release_overdue(void);

// Whether a breakpoint that may prove a race has yet to act, or is acting.
bool breakpoints_await_proof(void);

// Every runnable thread has polled for a while, which may soon end a hold.
void breakpoints_note_polling(void);

// Only held or polling threads could run before `deadline_ns`. Returns false if the held ones may
// all stay while the clock jumps there. Otherwise releases one, unless the polling is to go on.
bool breakpoints_release_for_jump(uint64_t deadline_ns);

// Whether the holds are worth some more real time, and that they have cost some.
bool breakpoints_may_await_outside(void);
void breakpoints_charge_outside_wait(uint64_t ns);

// As the turn passes between processes. The first comes last, since its size may vary.
void breakpoints_carry(struct carry *carry);
void breakpoints_carry_hold(struct carry *carry, struct task *task);
