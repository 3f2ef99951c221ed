// runtime/core/clock.h: virtual time.
//
// Each scheduling point advances it a little, and it jumps when no thread can run.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#define NS_PER_SECOND 1000000000ULL
#define NS_PER_MILLISECOND 1000000ULL

#define WAIT_NEVER UINT64_MAX

extern struct virtual_clock {
    uint64_t now_ns;   // Since the process began; never 0.
    uint64_t stall_ns; // How far it has jumped past threads that could have run.
    bool has_jumped;   // By more than its ticks, which the next decision has to record.
} virtual_clock;

// What `clock` reads now. Every run starts on the same date.
struct timespec clock_read(clockid_t clock);

bool clock_is_valid(const struct timespec *time);

// The virtual time at which `clock` reads `at`, or at which `span` has passed. Both saturate, and
// give WAIT_NEVER for NULL.
uint64_t clock_deadline_at(clockid_t clock, const struct timespec *at);
uint64_t clock_deadline_after(const struct timespec *span);

// CLOCK_MONOTONIC as the kernel has it.
uint64_t clock_real_ns(void);

static inline struct timespec clock_span(uint64_t ns) {
    return (struct timespec){.tv_sec = (time_t)(ns / NS_PER_SECOND),
                             .tv_nsec = (long)(ns % NS_PER_SECOND)};
}
