// runtime/core/outside.h: waiting in real time for what the scheduler does not control.
#pragma once

#include "runtime/core/wait.h"

// What a process has done that another may be waiting for.
enum stir {
    STIR_DESCRIPTORS = 1 << 0,
    STIR_MEMORY = 1 << 1,    // To a lock or the like in shared memory.
    STIR_KERNEL = 1 << 2,    // To a file's lock, a queue or a named semaphore.
    STIR_SIGNALS = 1 << 3,   // It has sent one, or moved the clock past another's timer.
    STIR_PROCESSES = 1 << 4, // It has started one, or one has ended.
    STIR_IDLE = 1 << 5,      // Nothing, but no thread can run.
    STIR_LOOK = 1 << 6,      // Nor ever will, unless there is a process that we have not met.
};

extern struct outside {
    bool has_peers;      // The process shares its turn with any others (runtime/processes/).
    bool has_lost_peers; // It did, until they passed it over.
    _Atomic bool
        lacks_porter; // The turn is with one of them, and no thread of ours listens for it.
    bool is_calm;     // Nothing in the run can act but the threads that are scheduled.
    unsigned stirs;
    _Atomic uint32_t is_alerted;
    bool has_helpers; // libc may have threads of its own at work for the program.
    uint32_t wait_count;
    uint64_t waited_ns;               // In outside_wait().
    _Atomic(struct task *) returning; // See outside_return().
} outside;

// The other processes hear of it at the next scheduling point.
static inline void outside_stir(unsigned stirs) {
    if (LIKELY(!outside.has_peers))
        return;
    outside.stirs |= stirs;
    atomic_store_explicit(&outside.is_alerted, 1, memory_order_relaxed);
}

// Tells them now, with these stirs besides.
void outside_meet_peers(unsigned stirs);

// Whether something that is not scheduled may end the wait, which then takes real time.
static inline bool wait_is_outside(const struct wait *wait) {
    return (wait->flags & WAIT_OUTSIDE) && !((wait->flags & WAIT_OF_RUN) && outside.is_calm);
}

// As wait_poll(). With `retries`, it also wakes the waits that cannot say whether they are ready.
void outside_poll(bool retries);

// Takes in what has arrived since wait_alert(): signals, and threads that come back.
void outside_collect(void);

// From a thread that does not hold the turn: asks for it.
void outside_return(struct task *task);

// Whether anything but this process's scheduled threads and the clock could wake a thread.
bool outside_is_awaited(void);

// Whether the wait's descriptors or its own test say that it can end now.
bool outside_is_ready(const struct wait *wait);

// Waits for a short while, at most `most_ns`, and wakes the threads that can go on. Returns the
// real time that it took. The clock is the caller's to move.
uint64_t outside_wait(uint64_t most_ns);

// As above, for one wait alone.
uint64_t outside_wait_on(const struct wait *wait, uint64_t most_ns);
