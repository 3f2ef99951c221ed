// runtime/core/span.h: conversions between the ways to state a length of time.
#pragma once

#include <sys/time.h>

#include "runtime/core/clock.h"

static inline bool span_is_valid(const struct timespec *span) {
    return span->tv_sec >= 0 && clock_is_valid(span);
}

static inline bool span_is_zero(const struct timespec *span) {
    return span->tv_sec == 0 && span->tv_nsec == 0;
}

static inline struct timespec span_from_timeval(struct timeval span) {
    return (struct timespec){span.tv_sec + span.tv_usec / 1000000, span.tv_usec % 1000000 * 1000};
}

static inline struct timeval span_to_timeval(struct timespec span) {
    return (struct timeval){span.tv_sec, span.tv_nsec / 1000};
}

// What is left until a deadline on the virtual clock.
static inline struct timespec span_until(uint64_t deadline_ns) {
    return clock_span(deadline_ns > virtual_clock.now_ns ? deadline_ns - virtual_clock.now_ns : 0);
}
