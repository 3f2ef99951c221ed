// runtime/core/wait.h: scheduling points, and the one place where a target thread blocks.
//
// Contract: callers are inside the runtime, and so hold the turn, on entry and on return.
// Deadlines, deadlock detection, signals and cancellation are all handled here, once.
#pragma once

#include <poll.h>

#include "runtime/core/task.h"

// Never blocks; true once the operation is done, whether it succeeded or failed for good.
typedef bool wait_attempt(void *state);

enum wait_flag {
    WAIT_CANCELLABLE = 1 << 0,     // A cancellation point: the thread may unwind from here.
    WAIT_REPORTS_CANCEL = 1 << 1,  // With the above: return ECANCELED, so the caller can tidy up.
    WAIT_INTERRUPTIBLE = 1 << 2,   // EINTR after a signal handler that lacks SA_RESTART.
    WAIT_NEVER_RESTARTS = 1 << 3,  // EINTR after any signal handler.
    WAIT_MAY_BE_SPURIOUS = 1 << 4, // EAGAIN when the plan wakes it for no reason.
    WAIT_NO_POINT = 1 << 5,        // Goes on from the caller's last scheduling point.
    // Something outside this process's threads may end the wait. Such a wait is never part of a
    // deadlock, and while nothing else can run the clock runs at the real rate.
    WAIT_OUTSIDE = 1 << 6,
    WAIT_OUTLIVES_OBJECT = 1 << 7, // Its waker may free the object before the thread runs again.
    WAIT_ONE_AT_A_TIME = 1 << 8,   // Any waiter can take the object, and mostly just one does.
    // If its one descriptor is closed, that is replaced by a copy, which the caller must close.
    WAIT_KEEPS_FILE = 1 << 9,
    // With WAIT_OUTSIDE: only a process of the run can end it, so it is inside while that is calm.
    WAIT_OF_RUN = 1 << 10,
    WAIT_FOR_PEERS = WAIT_OUTSIDE | WAIT_OF_RUN,
    WAIT_AWAITS_WAKE = 1 << 11, // Another process ends it by setting `is_woken`.
    WAIT_LOCKS_FILE = 1 << 12,  // The kernel fails the call that would close a cycle of these.
};

struct wait {
    const char *call; // As the report names it, such as "pthread_mutex_lock".
    enum operation operation;
    const void *object;    // What wait_wake() names.
    const void *used;      // As in wait_point_using(), or NULL.
    wait_attempt *attempt; // NULL for a wait that only a deadline or a signal ends.
    void *state;
    uint64_t deadline_ns; // On the virtual clock (clock.h), or WAIT_NEVER. Never leave it 0.
    unsigned flags;       // enum wait_flag

    // The thread is also woken when one of these is ready; see wait_poll().
    const struct pollfd *descriptors;
    nfds_t descriptor_count;
    // For an outside wait with no descriptor: whether an attempt is worth making. It has no side
    // effect, and any thread may call it. If NULL, the thread is woken about once a millisecond.
    wait_attempt *is_ready;

    // The thread that must act before this wait can end, or NULL. Finds cycles of waits.
    struct task *(*blocker)(const struct wait *wait);

    // Set by the scheduler.
    bool woke_spuriously, timed_out, is_woken;
};

// Offers the turn, then tries `attempt`, parking between tries until it is woken. Returns 0, or
// ETIMEDOUT, EINTR, ECANCELED or EAGAIN as the flags say. errno is as the last attempt left it.
int wait_for(struct task *self, struct wait *wait);

// The same in two halves, for a hot call whose first attempt is likely to succeed and may be
// repeated. After wait_begin() returns true the caller makes that attempt, and tells wait_end().
bool wait_begin(struct task *self, struct wait *wait, bool will_block);
int wait_end(struct task *self, struct wait *wait, bool is_done);

// A scheduling point before an operation that does not block.
void wait_point(struct task *self, const char *call, enum operation operation, const void *object);

// As above, for an operation that races with the making or destroying of `used`, which may be NULL.
// That is mostly the object, or stands in for a descriptor.
void wait_point_using(struct task *self, const char *call, enum operation operation,
                      const void *object, const void *used);

// As above, for an operation that destroys `used`.
void wait_point_destroying(struct task *self, const char *call, enum operation operation,
                           const void *object, const void *used);

// Before a call that only sets up or destroys `object`. Like a plain write, it is a scheduling
// point only where the plan asks for one.
void wait_point_remaking(struct task *self, const char *call, const void *object);

// As the thread returns from giving up a lock, if the plan asks for it: what follows may be a call
// that has no scheduling point.
void wait_point_after_release(struct task *self);

// As wait_point(), for an operation that only names `address`, which may therefore have been freed.
void wait_point_by_name(struct task *self, const char *call, enum operation operation,
                        const void *address);

// A scheduling point at which the thread has nothing to do, so that the others go first.
void wait_yield(struct task *self, const char *call);

// Notes, after a scheduling point, that a try-operation on `object` failed. A thread that keeps
// failing is polling, and gives way.
void wait_note_failure(struct task *self, const void *object);

// Makes the threads parked on `object` runnable. The caller keeps the turn.
void wait_wake(const void *object);

// Makes `thread` runnable if it is parked, so that it tries again and sees what is pending.
void wait_wake_task(struct task *task);

// Wakes the threads whose descriptors are ready now. Call it after anything that can make one
// ready (a write, a read, a close), so that when they wake does not depend on real time.
void wait_poll(void);

// Safe in a signal handler, on any thread: brings about event_alerted() soon.
void wait_alert(void);
