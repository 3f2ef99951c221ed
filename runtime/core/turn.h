// runtime/core/turn.h: the way into and out of the runtime.
//
// Invariant: at most one thread holds the turn, and only that thread is ever between
// runtime_enter() and runtime_leave() without being parked. So runtime state needs no lock.
// Nothing in the runtime uses stdio, because a parked thread may hold its locks.
#pragma once

#include "runtime/core/task.h"

struct task *runtime_enter_slowly(void);

// Returns the calling thread, which now holds the turn; or NULL when the caller must go straight
// to libc: the runtime is inert, the thread has ended, or it is inside the runtime already.
ALWAYS_INLINE struct task *runtime_enter(void) {
    struct task *self = task_self;
    if (UNLIKELY(!self))
        return runtime_enter_slowly();
    if (UNLIKELY(self->carrier.in_runtime))
        return NULL;
    self->carrier.in_runtime = true;
    atomic_signal_fence(memory_order_seq_cst);
    if (UNLIKELY(atomic_load_explicit(&self->carrier.revocation, memory_order_relaxed) !=
                 TURN_KEPT))
        return runtime_enter_slowly();
    return self;
}

// Enters the runtime from outside it, unless that would mean waiting for the turn.
ALWAYS_INLINE bool runtime_enter_at_once(struct task *self) {
    self->carrier.in_runtime = true;
    atomic_signal_fence(memory_order_seq_cst);
    if (LIKELY(atomic_load_explicit(&self->carrier.revocation, memory_order_relaxed) == TURN_KEPT))
        return true;
    self->carrier.in_runtime = false;
    return false;
}

// Leaves what is pending for later: the operation that a hook announced must follow it at once.
static inline void runtime_leave_quietly(struct task *self) {
    atomic_signal_fence(memory_order_seq_cst);
    self->carrier.in_runtime = false;
}

// Inside the runtime: runs signal handlers, and acts on an asynchronous cancellation.
void task_act_on_pending(struct task *self);

// After a scheduling point: runs the handlers of pending signals before the operation.
void task_interrupt(struct task *self);

// Keeps errno. Does not return if the thread is cancelled asynchronously.
static inline void runtime_leave(struct task *self) {
    if (UNLIKELY(atomic_load_explicit(&self->pending, memory_order_relaxed)))
        task_act_on_pending(self);
    runtime_leave_quietly(self);
}

// Inside the runtime: leaves it and unwinds the thread as cancelled.
_Noreturn void task_exit_cancelled(struct task *self);

// For a thread whose cancellation is due, and that may be at one of libc's own cancellation points,
// which we do not see. From then on libc acts on the request, and our points ask it to.
void task_pass_cancel_to_libc(struct task *task);
void task_test_libcs_cancel(struct task *self);

// Inside the runtime: a cancellation point.
static inline void task_test_cancel(struct task *self) {
    if (UNLIKELY(task_is_cancelled(self)))
        task_exit_cancelled(self);
    if (UNLIKELY(self->cancel_is_libcs))
        task_test_libcs_cancel(self);
}
