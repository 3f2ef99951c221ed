#include "runtime/core/timer.h"

#include <errno.h>

#include "runtime/core/span.h"

struct timers timers = {.next_ns = WAIT_NEVER};

static void update_next(void) {
    timers.next_ns = timers.armed ? timers.armed->deadline_ns : WAIT_NEVER;
}

void timer_arm(struct timer *timer, uint64_t deadline_ns) {
    struct timer **link = &timers.armed;
    while (*link && (*link)->deadline_ns <= deadline_ns)
        link = &(*link)->next;
    timer->deadline_ns = deadline_ns ? deadline_ns : 1;
    timer->next = *link;
    *link = timer;
    update_next();
}

void timer_disarm(struct timer *timer) {
    for (struct timer **link = &timers.armed; *link; link = &(*link)->next) {
        if (*link == timer) {
            *link = timer->next;
            break;
        }
    }
    timer->deadline_ns = 0;
    update_next();
}

struct itimerspec timer_read(const struct timer *timer) {
    struct itimerspec value = {.it_interval = clock_span(timer->interval_ns)};
    if (timer->deadline_ns) // Zero would say that it is not armed.
        value.it_value = timer->deadline_ns > virtual_clock.now_ns ? span_until(timer->deadline_ns)
                                                                   : clock_span(1000);
    return value;
}

int timer_set(struct timer *timer, bool is_absolute, const struct itimerspec *value,
              struct itimerspec *old) {
    if (!value || !span_is_valid(&value->it_value) || !span_is_valid(&value->it_interval))
        return EINVAL;
    struct itimerspec wanted = *value;
    if (old)
        *old = timer_read(timer);
    timer_disarm(timer);
    timer->interval_ns = clock_deadline_after(&wanted.it_interval) - virtual_clock.now_ns;
    if (!span_is_zero(&wanted.it_value))
        timer_arm(timer, is_absolute ? clock_deadline_at(timer->clock, &wanted.it_value)
                                     : clock_deadline_after(&wanted.it_value));
    timers_fire();
    return 0;
}

void timers_fire(void) {
    while (timers.armed && timers.armed->deadline_ns <= virtual_clock.now_ns) {
        struct timer *timer = timers.armed;
        uint64_t due_ns = timer->deadline_ns, count = 1;
        timer_disarm(timer);
        if (timer->interval_ns) {
            count += (virtual_clock.now_ns - due_ns) / timer->interval_ns;
            uint64_t next_ns = due_ns + count * timer->interval_ns;
            timer_arm(timer, next_ns > virtual_clock.now_ns ? next_ns : WAIT_NEVER);
        }
        timer->expire(timer, count);
    }
}

void timers_forked(void) {
    while (timers.armed)
        timer_disarm(timers.armed);
}
