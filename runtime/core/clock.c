#include "runtime/core/clock.h"

#include "runtime/base/raw_syscall.h"

#define CALENDAR_START_S 1767225600ULL // 2026-01-01, 00:00 UTC.
#define UPTIME_START_S 86400ULL

struct virtual_clock virtual_clock = {.now_ns = 1};

static uint64_t start_ns(clockid_t clock) {
    switch (clock) {
    case CLOCK_REALTIME:
    case CLOCK_REALTIME_COARSE:
    case CLOCK_REALTIME_ALARM:
    case CLOCK_TAI:
        return CALENDAR_START_S * NS_PER_SECOND;
    case CLOCK_PROCESS_CPUTIME_ID:
    case CLOCK_THREAD_CPUTIME_ID:
        return 0;
    default:
        return clock < 0 ? 0 : UPTIME_START_S * NS_PER_SECOND; // Negative ids count CPU time.
    }
}

struct timespec clock_read(clockid_t clock) {
    return clock_span(start_ns(clock) + virtual_clock.now_ns);
}

bool clock_is_valid(const struct timespec *time) {
    return time->tv_nsec >= 0 && time->tv_nsec < (long)NS_PER_SECOND;
}

// A time more than a few centuries away is the program's way to say "never".
static uint64_t saturated_ns(const struct timespec *time) {
    if (!time || time->tv_sec > (time_t)(UINT64_MAX / 4 / NS_PER_SECOND))
        return WAIT_NEVER;
    return time->tv_sec < 0 ? 0 : (uint64_t)time->tv_sec * NS_PER_SECOND + (uint64_t)time->tv_nsec;
}

uint64_t clock_deadline_at(clockid_t clock, const struct timespec *at) {
    uint64_t ns = saturated_ns(at);
    if (ns == WAIT_NEVER)
        return WAIT_NEVER;
    return ns > start_ns(clock) ? ns - start_ns(clock) : 1;
}

uint64_t clock_deadline_after(const struct timespec *span) {
    uint64_t ns = saturated_ns(span);
    return ns >= WAIT_NEVER - virtual_clock.now_ns ? WAIT_NEVER : virtual_clock.now_ns + ns;
}

uint64_t clock_real_ns(void) {
    struct timespec now = {0};
    RAW_SYSCALL(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
    return saturated_ns(&now);
}
