// runtime/schedule/polling.h: tells a thread that waits in a loop from one that works.
//
// A thread that keeps seeing the same thing at one place gives way, and is passed over until
// another thread changes something. When every runnable thread polls, the clock speeds up.
#pragma once

#include "runtime/thread.h"

extern unsigned polling_count; // Runnable threads that are polling.

// Decisions in a row at which every runnable thread was polling.
extern uint32_t polling_streak;

void polling_begin(uint64_t seed);

// The thread is at `point` and sees `seen`. Returns true if it should now give way.
bool polling_observe(struct thread *self, struct point *point, uint64_t seen);

// As above, for a call that does nothing but give way.
bool polling_observe_yield(struct thread *self, struct point *point);

// As above, for a loop that changes nothing.
bool polling_observe_spin(struct thread *self, struct point *point);

// As above, at the end of a quantum.
bool polling_observe_quantum(struct thread *self, struct point *point);

void polling_mark(struct thread *thread);

static inline void polling_clear(struct thread *thread) {
    polling_count -= thread->polling.is_polling;
    thread->polling.is_polling = false;
}

// The thread has performed its intent.
void polling_note_operation(struct thread *self);

// The thread is no longer runnable.
void polling_note_departure(struct thread *thread);
// Whether every runnable thread is in a loop that cannot end unless another thread acts.
bool polling_is_hopeless(void);
