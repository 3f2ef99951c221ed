// runtime/interpose/time/span.h: conversions between the ways to state a length of time.
#pragma once

#include <sys/time.h>

#include "runtime/schedule/clock.h"

static inline bool span_is_valid(const struct timespec *span) {
    return span->tv_sec >= 0 && span->tv_nsec >= 0 && span->tv_nsec < (long)NS_PER_SECOND;
}

static inline bool span_is_zero(const struct timespec *span) {
    return span->tv_sec == 0 && span->tv_nsec == 0;
}

static inline struct timespec span_from_ns(uint64_t ns) {
    return (struct timespec){(time_t)(ns / NS_PER_SECOND), (long)(ns % NS_PER_SECOND)};
}

static inline struct timespec span_from_timeval(struct timeval span) {
    return (struct timespec){span.tv_sec + span.tv_usec / 1000000, span.tv_usec % 1000000 * 1000};
}

static inline struct timeval span_to_timeval(struct timespec span) {
    return (struct timeval){span.tv_sec, span.tv_nsec / 1000};
}

// What is left until a deadline on the virtual clock.
static inline struct timespec span_until(uint64_t deadline_ns) {
    return span_from_ns(deadline_ns > clock_now_ns ? deadline_ns - clock_now_ns : 0);
}
