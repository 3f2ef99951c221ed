#include "runtime/core/turn.h"

#include "runtime/base/run.h"
#include "runtime/core/events.h"
#include "runtime/core/scheduler.h"
#include "runtime/core/watchdog.h"
#include "runtime/program/real.h"

OUT_OF_LINE struct task *runtime_enter_slowly(void) {
    struct task *self = task_self;
    if (!self)
        return this_run.is_active ? carrier_adopt() : NULL;
    if (!watchdog_keep_turn(self))
        scheduler_rejoin(self);
    return self;
}

void task_exit_cancelled(struct task *self) {
    self->cancel_disabled = true; // Clean-up handlers may pass cancellation points.
    self->wait = NULL;
    runtime_leave_quietly(self);
    REAL(pthread_exit)(PTHREAD_CANCELED);
    __builtin_unreachable();
}

void task_pass_cancel_to_libc(struct task *task) {
    task->cancel_requested = false;
    task->cancel_is_libcs = true;
    task->pending &= ~(uint32_t)PENDING_CANCEL;
    REAL(pthread_cancel)(task->carrier.handle);
}

// Only libc knows whether it has already begun to unwind the thread.
void task_test_libcs_cancel(struct task *self) {
    struct wait *wait = self->wait;
    self->wait = NULL;
    runtime_leave_quietly(self);
    REAL(pthread_testcancel)();
    runtime_enter();
    self->wait = wait;
}

OUT_OF_LINE void task_act_on_pending(struct task *self) {
    if (self->pending & PENDING_SIGNAL)
        event_signal_is_pending(self);
    self->pending &= ~(uint32_t)PENDING_CANCEL;
    if (self->cancel_asynchronous && task_is_cancelled(self))
        task_exit_cancelled(self);
}

OUT_OF_LINE void task_interrupt(struct task *self) {
    if (!(self->pending & PENDING_SIGNAL) || plan_has(PLAN_FIRST_MODELS))
        return;
    struct intent intent = self->intent;
    uint32_t position = __conzz_thread.position;
    if (!intent.call)
        __conzz_thread.position = intent.point->position;
    self->is_interrupted = true;
    event_signal_is_pending(self);
    self->is_interrupted = false;
    __conzz_thread.position = position;
    self->intent = intent;
    self->visit = intent.point->visits++;
    self->ordinal = 0;
}
