// runtime/core/timer.h: timers on the virtual clock. Callers are inside the runtime.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

// All zero but for `expire` and `clock` is a timer that is not armed.
struct timer {
    void (*expire)(struct timer *timer, uint64_t count);
    clockid_t clock;
    uint64_t deadline_ns; // 0 while it is not armed.
    uint64_t interval_ns;
    struct timer *next;
};

extern struct timers {
    struct timer *armed; // By deadline.
    uint64_t next_ns;    // The first one's, or WAIT_NEVER.
} timers;

// Fires those that are due.
void timers_fire(void);

struct itimerspec timer_read(const struct timer *timer);

// As timer_settime, and `old` may be NULL. Returns an error number.
int timer_set(struct timer *timer, bool is_absolute, const struct itimerspec *value,
              struct itimerspec *old);

// For one that is not armed.
void timer_arm(struct timer *timer, uint64_t deadline_ns);
void timer_disarm(struct timer *timer);

// In the child of a fork, which inherits no timer.
void timers_forked(void);
