// Sleeps and yields.

#include <sched.h>
#include <unistd.h>

#include "runtime/core/span.h"
#include "runtime/core/wait.h"
#include "runtime/models/libc/interpose.h"
#include "runtime/models/libc/peers.h"

// A cancellation point. Returns 0 at the deadline, or EINTR after a signal handler. A deadline that
// has passed makes it a yield.
static int sleep_until(struct task *self, const char *call, uint64_t deadline_ns) {
    if (deadline_ns <= virtual_clock.now_ns) {
        wait_yield(self, call);
        task_test_cancel(self);
        return 0;
    }
    struct wait wait = {.call = call,
                        .operation = OP_SLEEP,
                        .deadline_ns = deadline_ns,
                        .is_ready = peers_never_ready,
                        .flags = WAIT_CANCELLABLE | WAIT_NEVER_RESTARTS};
    wait.flags |= peers_pace_sleep();
    return wait_for(self, &wait) == EINTR ? EINTR : 0;
}

static int sleep_for(struct task *self, const char *call, const struct timespec *span,
                     struct timespec *left) {
    if (!span)
        return EFAULT;
    if (!span_is_valid(span))
        return EINVAL;
    uint64_t deadline_ns = clock_deadline_after(span);
    int error = sleep_until(self, call, deadline_ns);
    if (error && left)
        *left = span_until(deadline_ns);
    return error;
}

INTERPOSE(int, nanosleep, (const struct timespec *span, struct timespec *left), (span, left)) {
    int error = sleep_for(self, "nanosleep", span, left);
    return error ? fail_with_errno(error) : 0;
}

INTERPOSE(int, clock_nanosleep,
          (clockid_t clock, int flags, const struct timespec *time, struct timespec *left),
          (clock, flags, time, left)) {
    if (clock == CLOCK_THREAD_CPUTIME_ID || clock > CLOCK_TAI)
        return EINVAL;
    if (!(flags & TIMER_ABSTIME) || !time || !span_is_valid(time))
        return sleep_for(self, "clock_nanosleep", time, left);
    return sleep_until(self, "clock_nanosleep", clock_deadline_at(clock, time));
}

INTERPOSE(unsigned, sleep, (unsigned seconds), (seconds)) {
    struct timespec left = {0};
    if (sleep_for(self, "sleep", &(struct timespec){.tv_sec = seconds}, &left))
        errno = EINTR;
    return (unsigned)left.tv_sec;
}

INTERPOSE(int, usleep, (useconds_t microseconds), (microseconds)) {
    struct timespec span = clock_span(microseconds * 1000ULL);
    int error = sleep_for(self, "usleep", &span, NULL);
    return error ? fail_with_errno(error) : 0;
}

INTERPOSE(int, sched_yield, (), ()) {
    wait_yield(self, "sched_yield");
    return 0;
}
