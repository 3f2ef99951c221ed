// The three interval timers of a process. All run on the virtual clock.
#include <unistd.h>

#include "runtime/core/span.h"
#include "runtime/core/timer.h"
#include "runtime/models/libc/interpose.h"
#include "runtime/models/signal/signal.h"

enum { INTERVAL_TIMERS = ITIMER_PROF + 1 };

static struct timer interval_timers[INTERVAL_TIMERS];
static const int signals[INTERVAL_TIMERS] = {SIGALRM, SIGVTALRM, SIGPROF};

static void expire(struct timer *timer, __attribute__((unused)) uint64_t count) {
    signal_send(NULL,
                &(siginfo_t){.si_signo = signals[timer - interval_timers], .si_code = SI_KERNEL});
}

static struct itimerval to_itimerval(struct itimerspec value) {
    return (struct itimerval){span_to_timeval(value.it_interval), span_to_timeval(value.it_value)};
}

static int set(struct task *self, unsigned which, struct itimerval value, struct itimerval *old) {
    if (which >= INTERVAL_TIMERS || value.it_value.tv_usec >= 1000000 ||
        value.it_interval.tv_usec >= 1000000)
        return fail_with_errno(EINVAL);
    struct itimerspec before,
        wanted = {span_from_timeval(value.it_interval), span_from_timeval(value.it_value)};
    interval_timers[which].expire = expire;
    if (!span_is_zero(&wanted.it_value))
        signal_expect_from_timer(signals[which]);
    signal_release(self);
    int error = timer_set(&interval_timers[which], false, &wanted, &before);
    if (!error && old)
        *old = to_itimerval(before);
    return error ? fail_with_errno(error) : 0;
}

INTERPOSE(int, setitimer,
          (__itimer_which_t which, const struct itimerval *value, struct itimerval *old),
          (which, value, old)) {
    return set(self, (unsigned)which, value ? *value : (struct itimerval){0}, old);
}

INTERPOSE(int, getitimer, (__itimer_which_t which, struct itimerval *value), (which, value)) {
    if ((unsigned)which >= INTERVAL_TIMERS)
        return fail_with_errno(EINVAL);
    *value = to_itimerval(timer_read(&interval_timers[which]));
    return 0;
}

INTERPOSE(unsigned, alarm, (unsigned seconds), (seconds)) {
    struct itimerval old = {0};
    set(self, ITIMER_REAL, (struct itimerval){.it_value.tv_sec = seconds}, &old);
    bool rounds_up = old.it_value.tv_usec >= (old.it_value.tv_sec ? 500000 : 1);
    return (unsigned)old.it_value.tv_sec + rounds_up;
}

INTERPOSE(useconds_t, ualarm, (useconds_t first, useconds_t interval), (first, interval)) {
    struct itimerval old, value = {.it_value.tv_usec = first, .it_interval.tv_usec = interval};
    if (set(self, ITIMER_REAL, value, &old) != 0)
        return (useconds_t)-1;
    return (useconds_t)(old.it_value.tv_sec * 1000000 + old.it_value.tv_usec);
}
