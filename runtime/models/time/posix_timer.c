// timer_create and its family.
#include <limits.h>

#include "runtime/core/clock.h"
#include "runtime/core/timer.h"
#include "runtime/core/wait.h"
#include "runtime/memory/arena.h"
#include "runtime/models/libc/interpose.h"
#include "runtime/models/signal/signal.h"
#include "runtime/observers/races/sync.h"
#include "runtime/observers/races/vector_clock.h"

// Its address is the program's timer_t. Never reused, so a deleted one is told apart.
struct posix_timer {
    struct timer timer;
    struct sigevent event;
    struct task *target; // For SIGEV_THREAD_ID.
    int overrun;
    bool is_due; // For SIGEV_THREAD: a notification is to be started.
    bool is_deleted;
};

static struct table created;

static void expire(struct timer *base, uint64_t count) {
    struct posix_timer *timer = (struct posix_timer *)base;
    timer->overrun = count > INT_MAX ? INT_MAX : (int)count - 1;
    if (timer->event.sigev_notify == SIGEV_THREAD) {
        timer->is_due = true;
        wait_wake(timer);
    } else if (timer->event.sigev_notify != SIGEV_NONE &&
               !(timer->target && timer->target->state == TASK_ENDED)) {
        siginfo_t info = {.si_signo = timer->event.sigev_signo, .si_code = SI_TIMER};
        info.si_value = timer->event.sigev_value;
        info.si_overrun = timer->overrun;
        signal_send(timer->target, &info);
    }
}

static void *notify(void *state) {
    const struct posix_timer *timer = state;
    timer->event.sigev_notify_function(timer->event.sigev_value);
    return NULL;
}

static bool is_due_or_deleted(void *state) {
    const struct posix_timer *timer = state;
    return timer->is_due || timer->is_deleted;
}

// Outside the runtime, so that the thread is made like any of the program's.
static int start_detached(void *(*routine)(void *), struct posix_timer *timer) {
    pthread_t handle;
    int error = pthread_create(&handle, NULL, routine, timer);
    return error ? error : pthread_detach(handle);
}

// Starts a thread for each expiry of a SIGEV_THREAD timer, as libc's own helper does.
static void *dispatch(void *state) {
    struct posix_timer *timer = state;
    for (struct task *self; (self = runtime_enter());) {
        signal_change_mask(self, SIG_SETMASK, ~(signal_set)0);
        struct wait wait = {.call = "timer_create",
                            .operation = OP_WAIT,
                            .object = timer,
                            .attempt = is_due_or_deleted,
                            .state = timer,
                            .deadline_ns = WAIT_NEVER};
        wait_for(self, &wait);
        bool is_deleted = timer->is_deleted;
        timer->is_due = false;
        sync_acquire(self, timer, EDGE_HAPPENS);
        runtime_leave(self);
        if (is_deleted)
            break;
        start_detached(notify, timer);
    }
    return NULL;
}

static bool is_valid_event(const struct posix_timer *timer) {
    switch (timer->event.sigev_notify) {
    case SIGEV_NONE:
    case SIGEV_THREAD:
        return true;
    case SIGEV_THREAD_ID:
        return timer->target && signal_is_valid(timer->event.sigev_signo);
    case SIGEV_SIGNAL:
        return signal_is_valid(timer->event.sigev_signo);
    default:
        return false;
    }
}

INTERPOSE(int, timer_create, (clockid_t clock, struct sigevent *event, timer_t *id),
          (clock, event, id)) {
    struct posix_timer *timer = arena_allocate(sizeof *timer);
    timer->timer = (struct timer){.expire = expire, .clock = clock};
    timer->event = event ? *event
                         : (struct sigevent){.sigev_notify = SIGEV_SIGNAL,
                                             .sigev_signo = SIGALRM,
                                             .sigev_value.sival_ptr = timer};
    if (timer->event.sigev_notify == SIGEV_THREAD_ID)
        timer->target = task_by_tid(timer->event._sigev_un._tid);
    if (clock > CLOCK_TAI || !is_valid_event(timer))
        return fail_with_errno(EINVAL);
    if (timer->event.sigev_notify == SIGEV_THREAD) {
        runtime_leave(self);
        int error = start_detached(dispatch, timer);
        runtime_enter();
        if (error)
            return fail_with_errno(error);
    }
    table_add(&created, (uintptr_t)timer);
    *id = timer;
    return 0;
}

// NULL for a timer that libc made before the runtime became active.
static struct posix_timer *find(timer_t id) {
    return id && table_find(&created, (uintptr_t)id) ? id : NULL;
}

INTERPOSE(int, timer_settime,
          (timer_t id, int flags, const struct itimerspec *value, struct itimerspec *old),
          (id, flags, value, old)) {
    struct posix_timer *timer = find(id);
    if (!timer)
        return REAL(timer_settime)(id, flags, value, old);
    wait_point(self, "timer_settime", OP_SIGNAL, timer);
    if (timer->event.sigev_notify != SIGEV_THREAD && timer->event.sigev_notify != SIGEV_NONE &&
        signal_is_valid(timer->event.sigev_signo))
        signal_expect_from_timer(timer->event.sigev_signo);
    signal_release(self);
    sync_release(self, timer, EDGE_HAPPENS);
    int error =
        timer->is_deleted ? EINVAL : timer_set(&timer->timer, flags & TIMER_ABSTIME, value, old);
    return error ? fail_with_errno(error) : 0;
}

INTERPOSE(int, timer_gettime, (timer_t id, struct itimerspec *value), (id, value)) {
    const struct posix_timer *timer = find(id);
    if (!timer)
        return REAL(timer_gettime)(id, value);
    if (timer->is_deleted)
        return fail_with_errno(EINVAL);
    wait_point(self, "timer_gettime", OP_NONE, NULL);
    *value = timer_read(&timer->timer);
    return 0;
}

INTERPOSE(int, timer_getoverrun, (timer_t id), (id)) {
    const struct posix_timer *timer = find(id);
    if (!timer)
        return REAL(timer_getoverrun)(id);
    return timer->is_deleted ? fail_with_errno(EINVAL) : timer->overrun;
}

INTERPOSE(int, timer_delete, (timer_t id), (id)) {
    struct posix_timer *timer = find(id);
    if (!timer)
        return REAL(timer_delete)(id);
    wait_point(self, "timer_delete", OP_SIGNAL, timer);
    if (timer->is_deleted)
        return fail_with_errno(EINVAL);
    timer_disarm(&timer->timer);
    timer->is_deleted = true;
    wait_wake(timer);
    return 0;
}
