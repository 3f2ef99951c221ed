// runtime/core/polling.h: tells a thread that waits in a loop from one that works.
//
// A thread that keeps seeing the same thing at one place gives way, and is passed over until
// another thread changes something. When every runnable thread polls, the clock speeds up.
#pragma once

#include "runtime/core/task.h"

enum { LIBRARY_TURNS = 64 }; // A library function that only works seldom takes more locks.

extern struct polling {
    unsigned count;   // Runnable threads that are polling.
    uint32_t streak;  // Decisions in a row at which every one was.
    uint32_t polls;   // That a thread makes in vain before it gives way.
    uint64_t changes; // That a poller might be waiting for.
    uint64_t last_departure_step;
} polling;

void polling_reset(void);
void polling_choose_polls(void);

// The thread is at `point` and sees `seen`. Returns true if it should now give way.
bool polling_observe(struct task *self, struct point *point, uint64_t seen);

// As above, for a call that does nothing but give way.
bool polling_observe_yield(struct task *self, struct point *point);

// As above, for a loop that changes nothing.
bool polling_observe_spin(struct task *self, struct point *point);

// As above, at the end of a quantum.
bool polling_observe_quantum(struct task *self, struct point *point);

// Whether the thread has made many calls that may wait, all from within one call into a library.
bool polling_loops_in_library(const struct task *task);
bool polling_observe_library(struct task *self);

// As polling_observe(), before a call that may wait, such as one that takes a lock.
static inline bool polling_observe_wait(struct task *self) {
    struct point *point = self->intent.point;
    // Any loop of the program's own burns fuel.
    if (LIKELY(point->fuel != __conzz_thread.fuel)) {
        point->fuel = __conzz_thread.fuel;
        point->library_turns = 0;
    } else if (++point->library_turns >= LIBRARY_TURNS && polling_observe_library(self)) {
        return true;
    }
    return UNLIKELY(self->polling.owes_turn) && !self->lock_count;
}

void polling_mark(struct task *task);

static inline void polling_set(struct task *task, bool is_polling) {
    polling.count += (unsigned)(is_polling - task->polling.is_polling);
    task->polling.is_polling = is_polling;
}

static inline void polling_clear(struct task *task) {
    polling.count -= task->polling.is_polling;
    task->polling.is_polling = false;
}

// The thread has performed its intent.
void polling_note_operation(struct task *self);

// The thread is no longer runnable.
void polling_note_departure(struct task *task);

// Whether the thread was last seen in a loop that changes nothing.
bool polling_only_spins(const struct task *task);

// Whether every runnable thread is in a loop that cannot end unless another thread acts.
bool polling_is_hopeless(void);

// The same with less proof, which is enough to let time pass.
bool polling_awaits_clock(void);
