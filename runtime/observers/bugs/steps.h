// runtime/observers/bugs/steps.h: the TRACE_STEP records from which a run's story is told.
//
// Only a PLAN_DESCRIBE run calls these.
#pragma once

#include "runtime/core/task.h"
#include "runtime/observers/bugs/bug.h"

// `next` may be `self`, whose wait has then timed out.
void steps_note_hand_over(const struct task *self, const struct task *next,
                          unsigned decision_flags);

// The plan makes this call fail.
void steps_note_fault(const struct task *self, const char *call, uint32_t position);

// The thread is about to enter another lane, for a reason among the decision flags.
void steps_note_lane(const struct task *self, const struct task *next, unsigned reason);

// An atomic operation passes over the store `missed`, or with NULL, fails for no reason.
void steps_note_memory(const struct actor *operation, const struct actor *missed);
