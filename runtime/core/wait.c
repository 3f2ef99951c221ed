#include "runtime/core/wait.h"

#include <errno.h>

#include "runtime/base/run.h"
#include "runtime/core/choose.h"
#include "runtime/core/clock.h"
#include "runtime/core/events.h"
#include "runtime/core/polling.h"
#include "runtime/core/queue.h"
#include "runtime/core/scheduler.h"
#include "runtime/core/turn.h"

static struct point *intend(struct task *self, const char *call, enum operation operation,
                            const void *object) {
    return scheduler_intend(self, __conzz_thread.position, call, operation, (uintptr_t)object);
}

// A switch just before one of these nearly always equals a switch at the next point.
static enum offer offer_before(enum operation operation) {
    if (operation != OP_UNLOCK && operation != OP_CREATE)
        return OFFER_TURN;
    return plan_has(PLAN_PREEMPT_RELEASE) ? OFFER_TURN : OFFER_NONE;
}

// Uses count as atomic reads, which race with nothing but a plain write.
static void intend_access(struct task *self, const void *used, bool is_write) {
    if (!used)
        return;
    self->intent.address = (uintptr_t)used;
    self->intent.size = 1;
    self->intent.is_write = is_write;
    self->intent.is_atomic = !is_write;
}

ALWAYS_INLINE void pass_point(struct task *self, const char *call, enum operation operation,
                              const void *object, const void *used, bool is_write) {
    intend(self, call, operation, object);
    intend_access(self, used, is_write);
    scheduler_offer(self, offer_before(operation));
    if (UNLIKELY(self->pending) && operation == OP_UNLOCK)
        task_interrupt(self);
    event_touches(self, object);
    scheduler_perform(self);
}

void wait_point(struct task *self, const char *call, enum operation operation, const void *object) {
    pass_point(self, call, operation, object, NULL, false);
}

void wait_point_using(struct task *self, const char *call, enum operation operation,
                      const void *object, const void *used) {
    pass_point(self, call, operation, object, used, false);
}

void wait_point_destroying(struct task *self, const char *call, enum operation operation,
                           const void *object, const void *used) {
    pass_point(self, call, operation, object, used, true);
}

OUT_OF_LINE void wait_point_remaking(struct task *self, const char *call, const void *object) {
    if (task_is_alone() || plan_has(PLAN_FIRST_MODELS))
        return;
    const struct point *point = intend(self, call, OP_FREE, object);
    intend_access(self, object, true);
    bool is_step = scheduler_offer(self, point->is_promoted ? OFFER_TURN : OFFER_QUIET);
    event_touches(self, object);
    if (is_step)
        scheduler_perform(self);
}

static OUT_OF_LINE void pause_after_release(struct task *self) {
    intend(self, "the return from an unlock", OP_NONE, NULL);
    scheduler_offer(self, OFFER_TURN);
}

void wait_point_after_release(struct task *self) {
    if (UNLIKELY(plan_has(PLAN_PAUSE_AFTER_RELEASE)) && !self->lock_count && !task_is_alone())
        pause_after_release(self);
}

void wait_point_by_name(struct task *self, const char *call, enum operation operation,
                        const void *address) {
    intend(self, call, operation, address);
    scheduler_offer(self, offer_before(operation));
    scheduler_perform(self);
}

void wait_yield(struct task *self, const char *call) {
    struct point *point = intend(self, call, OP_NONE, NULL);
    scheduler_offer(self, polling_observe_yield(self, point) ? OFFER_YIELD : OFFER_TURN);
}

void wait_note_failure(struct task *self, const void *object) {
    struct point *point = intend(self, self->intent.call, OP_NONE, NULL);
    if (polling_observe(self, point, (uintptr_t)object))
        scheduler_offer(self, OFFER_YIELD);
}

// Returns the error that ends the wait, or 0 if it goes on.
static int act_on_pending(struct task *self, struct wait *wait) {
    if (UNLIKELY(wait_may_be_passed_over(wait)) && (self->pending || self->cancel_requested))
        queue_wake_some(wait->object); // It may leave without using its wake.
    if (UNLIKELY(self->pending & PENDING_SIGNAL)) {
        // The handler may wait, or jump out.
        struct intent intent = self->intent;
        self->wait = NULL;
        enum signal_effect effect = event_signal_is_pending(self);
        self->wait = wait;
        self->intent = intent;
        self->visit = intent.point->visits++;
        self->ordinal = 0;
        if (effect != SIGNAL_NONE_RAN && (wait->flags & WAIT_NEVER_RESTARTS))
            return EINTR;
        if (effect == SIGNAL_INTERRUPTS && (wait->flags & WAIT_INTERRUPTIBLE))
            return EINTR;
    }
    if (UNLIKELY(self->cancel_is_libcs) &&
        (wait->flags & (WAIT_CANCELLABLE | WAIT_REPORTS_CANCEL)) == WAIT_CANCELLABLE)
        task_test_cancel(self);
    if (LIKELY(!self->cancel_requested))
        return 0;
    self->pending &= ~(uint32_t)PENDING_CANCEL;
    if (!task_is_cancelled(self) ||
        !((wait->flags & WAIT_CANCELLABLE) || self->cancel_asynchronous))
        return 0;
    if (wait->flags & WAIT_REPORTS_CANCEL)
        return ECANCELED;
    task_exit_cancelled(self);
}

static OUT_OF_LINE int await_success(struct task *self, struct wait *wait) {
    for (bool has_blocked = false;; has_blocked = true) {
        int error = act_on_pending(self, wait);
        if (error)
            return error;
        if (wait->timed_out && wait_is_outside(wait))
            return ETIMEDOUT;
        if (LIKELY(!wait_is_outside(wait)) || !choose_is_due(self)) {
            if (wait->attempt && wait->attempt(wait->state))
                return 0;
            if (wait->woke_spuriously)
                return EAGAIN;
            if (wait->deadline_ns <= virtual_clock.now_ns) {
                self->polling.has_missed_deadline |= !has_blocked && !wait->descriptor_count;
                return ETIMEDOUT;
            }
        }
        if (!self->pending) {
            int saved_errno = errno;
            scheduler_block(self);
            errno = saved_errno;
            if (!(wait->flags & WAIT_OUTLIVES_OBJECT))
                event_touches(self, wait->object);
        }
    }
}

bool wait_begin(struct task *self, struct wait *wait, bool will_block) {
    wait->woke_spuriously = wait->timed_out = wait->is_woken = false;
    self->wait = wait;
    if (wait->flags & WAIT_NO_POINT) {
        self->intent.size = 0;
        self->intent.call = wait->call;
        self->intent.operation = wait->operation;
        self->intent.object = self->intent.address = (uintptr_t)wait->object;
    } else {
        intend(self, wait->call, wait->operation, wait->object);
        intend_access(self, wait->used, false);
        // A thread that is about to block gives up the turn anyway.
        scheduler_offer(self, will_block                   ? OFFER_NONE
                              : polling_observe_wait(self) ? OFFER_YIELD
                                                           : OFFER_TURN);
        event_touches(self, wait->object);
    }
    return !self->pending && !self->cancel_requested && !(wait->flags & WAIT_OUTSIDE);
}

int wait_end(struct task *self, struct wait *wait, bool is_done) {
    int error = LIKELY(is_done) ? 0 : await_success(self, wait);
    self->wait = NULL;
    scheduler_perform(self);
    return error;
}

int wait_for(struct task *self, struct wait *wait) {
    wait_begin(self, wait, !(wait->flags & WAIT_NO_POINT) && wait->blocker && wait->blocker(wait));
    return wait_end(self, wait, false);
}
