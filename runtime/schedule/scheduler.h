// runtime/schedule/scheduler.h: one thread runs at a time, and gives up the turn only here.
//
// A thread announces what it is about to do (its intent) and offers the turn. Breakpoints, then
// fairness, then the plan's policy say who goes next; every choice that a replay could not infer
// is written to the trace as a decision.
//
// Invariant: nothing here depends on PLAN_CHECK, so light and full bodies take the same schedule.
#pragma once

#include "runtime/schedule/choice.h"

#define QUANTUM_FUEL 30000

extern uint64_t scheduler_steps;
extern uint32_t scheduler_decisions;             // Recorded or not.
extern uint32_t scheduler_unlisted_switches;     // See trace_bug.
extern struct thread *volatile scheduler_holder; // Holds the turn, or has just been given it.

// Called once, before the fork server starts.
void scheduler_init(void);

void scheduler_begin(struct thread *first);
void scheduler_forked(struct thread *self);

// A registered thread becomes runnable. It calls scheduler_start() when it begins.
void scheduler_add(struct thread *thread);
void scheduler_start(struct thread *self);

// Sets the thread's intent, at `position`, with no access size.
static inline struct point *scheduler_intend(struct thread *self, uint32_t position,
                                             const char *call, enum operation operation,
                                             uintptr_t object) {
    struct point *point = thread_point(self, position);
    self->intent =
        (struct intent){.point = point, .object = object, .operation = operation, .call = call};
    return point;
}

// A scheduling point before the thread's intent. Returns false if it was quiet, and so none.
bool scheduler_offer(struct thread *self, enum offer offer);

// The scheduling point of a thread that has burnt its fuel; refills it.
void scheduler_end_quantum(struct thread *self, uint32_t position);

// The thread has the turn, and performs its intent now.
void scheduler_perform(struct thread *self);

// Parks the thread in its `wait` until it is woken and chosen.
void scheduler_block(struct thread *self);

// Gives up the turn for good.
void scheduler_end(struct thread *self);

// The process is about to exit: most plans let the other threads get as far as they can first.
void scheduler_before_exit(struct thread *self);

// For a thread that runs without the turn: parks it until it has it.
void scheduler_rejoin(struct thread *self);

// For the watchdog in the parked thread `self`: carries on without `holder`.
void scheduler_take_over(struct thread *self, struct thread *holder);

// The length of the run so far: see EFFORT_NS.
uint64_t scheduler_effort(void);

struct trace_end scheduler_totals(void);
