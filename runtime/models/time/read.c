// Calls that read a clock.
#include <sys/time.h>

#include "runtime/core/span.h"
#include "runtime/core/wait.h"
#include "runtime/models/libc/interpose.h"

enum {
    // What a read through the vDSO takes.
    READ_COST_NS = 25,
    // Code that times its work reads fewer in a row.
    READS_PER_PAUSE = 64,
    // Scheduling points this many reads apart are quanta, not work of the thread's own.
    READS_PER_QUANTUM = 16,
    // The default stall: a longer pause could overshoot a deadline by more than load would.
    LONGEST_PAUSE_NS = 50 * NS_PER_MILLISECOND,
};

// The reads that a thread has made with nothing else in between.
static THREAD_LOCAL struct {
    uint64_t reads, reads_at_last_step;
    uint64_t paused_ns;
    uint32_t steps;
} streak;

// A thread that only watches the clock is sleeping the hard way. It is put to sleep for a quarter
// of the time that it has watched, so the others run first and a long wait costs few reads.
static void charge_read(struct task *self, const char *call) {
    virtual_clock.now_ns += READ_COST_NS;
    if (self->steps != streak.steps) {
        if (streak.reads - streak.reads_at_last_step < READS_PER_QUANTUM ||
            self->steps - streak.steps > 1)
            streak.reads = streak.paused_ns = 0;
        streak.reads_at_last_step = streak.reads;
    }
    if (++streak.reads % READS_PER_PAUSE == 0) {
        uint64_t pause_ns = (streak.reads * READ_COST_NS + streak.paused_ns) / 4;
        if (pause_ns > LONGEST_PAUSE_NS)
            pause_ns = LONGEST_PAUSE_NS;
        streak.paused_ns += pause_ns;
        struct wait wait = {
            .call = call, .operation = OP_SLEEP, .deadline_ns = virtual_clock.now_ns + pause_ns};
        wait_for(self, &wait);
    }
    streak.steps = self->steps;
}

static struct timespec read_clock(struct task *self, const char *call, clockid_t clock) {
    charge_read(self, call);
    return clock_read(clock);
}

INTERPOSE(int, clock_gettime, (clockid_t clock, struct timespec *now), (clock, now)) {
    bool is_standard = clock >= CLOCK_REALTIME && clock <= CLOCK_BOOTTIME;
    if (!is_standard && REAL(clock_gettime)(clock, now) != 0)
        return -1;
    *now = read_clock(self, "clock_gettime", clock < 0 ? CLOCK_THREAD_CPUTIME_ID : clock);
    return 0;
}

INTERPOSE(int, gettimeofday, (struct timeval *restrict now, void *restrict zone), (now, zone)) {
    if (zone)
        *(struct timezone *)zone = (struct timezone){0};
    struct timeval *volatile maybe_null = now; // The kernel allows what the header does not.
    if (maybe_null)
        *now = span_to_timeval(read_clock(self, "gettimeofday", CLOCK_REALTIME));
    return 0;
}

INTERPOSE(time_t, time, (time_t * copy), (copy)) {
    time_t now = read_clock(self, "time", CLOCK_REALTIME).tv_sec;
    if (copy)
        *copy = now;
    return now;
}

INTERPOSE(int, timespec_get, (struct timespec * now, int base), (now, base)) {
    if (base != TIME_UTC)
        return 0;
    *now = read_clock(self, "timespec_get", CLOCK_REALTIME);
    return base;
}

INTERPOSE(clock_t, clock, (), ()) {
    struct timespec used = read_clock(self, "clock", CLOCK_PROCESS_CPUTIME_ID);
    return used.tv_sec * CLOCKS_PER_SEC + used.tv_nsec / ((long)NS_PER_SECOND / CLOCKS_PER_SEC);
}
