// runtime/core/scheduler.h: one thread runs at a time, and gives up the turn only here.
//
// A thread announces what it is about to do (its intent) and offers the turn. The chooser says
// who goes next (choose.h).
//
// Invariant: nothing here depends on PLAN_CHECK, so light and full bodies take the same schedule.
#pragma once

#include "runtime/core/choose.h"

// Turns of loops between two scheduling points, at most. Stored witnesses depend on it.
#define QUANTUM_FUEL 30000

extern struct scheduler {
    uint64_t steps;
    uint64_t alarm_step;          // Each point from here on begins with event_alarm().
    struct task *volatile holder; // Holds the turn, or has just been given it.
} scheduler;

// Called once, before the fork server starts.
void scheduler_init(void);

void scheduler_begin(struct task *first);

// A registered thread becomes runnable. It calls scheduler_start() when it begins.
void scheduler_add(struct task *task);
void scheduler_start(struct task *self);

// Sets the thread's intent, at `position`, with no access size.
static inline struct point *scheduler_intend(struct task *self, uint32_t position, const char *call,
                                             enum operation operation, uintptr_t object) {
    struct point *point = task_point(self, position);
    self->intent = (struct intent){.point = point,
                                   .object = object,
                                   .address = object,
                                   .operation = operation,
                                   .is_write = operation == OP_WRITE,
                                   .call = call};
    return point;
}

// A scheduling point before the thread's intent. Returns false if it was quiet, and so none.
bool scheduler_offer(struct task *self, enum offer offer);

// The scheduling point of a thread that has burnt its fuel; refills it.
void scheduler_end_quantum(struct task *self, uint32_t position);

// The thread has the turn, and performs its intent now.
void scheduler_perform(struct task *self);

// Parks the thread in its `wait` until it is woken and chosen.
void scheduler_block(struct task *self);

// Gives up the turn for good.
void scheduler_end(struct task *self);

// The process is about to exit, and the chooser may let the other threads run first.
void scheduler_before_exit(struct task *self);

// For a thread that runs without the turn: parks it until it has it.
void scheduler_rejoin(struct task *self);

// For the watchdog in the parked thread `self`: carries on without `holder`.
void scheduler_take_over(struct task *self, struct task *holder);

// For a thread that is new to the turn that processes share: it is about to start, and is parked
// until another process passes it the turn.
void scheduler_restart(struct task *self);
void scheduler_stand_by(struct task *self);

// For the parked thread that has the turn from another process: passes it to the thread that it is
// for, or to whichever is chosen to follow `gone`.
void scheduler_resume(struct task *next);
void scheduler_succeed(struct task *self, struct task *gone);

struct carry;
void scheduler_carry(struct carry *carry);

// The length of the run so far: see EFFORT_NS.
uint64_t scheduler_effort(void);
uint64_t scheduler_quanta_effort(void); // The part that is turns of loops.
void scheduler_add_effort(uint64_t effort);

// Without what the choosers and the checks count.
struct trace_end scheduler_totals(void);
