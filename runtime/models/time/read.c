// Calls that read a clock.
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/timeb.h>
#include <sys/times.h>
#include <unistd.h>

#include "runtime/base/run.h"
#include "runtime/core/outside.h"
#include "runtime/core/span.h"
#include "runtime/core/wait.h"
#include "runtime/models/libc/interpose.h"
#include "runtime/models/libc/processors.h"
#include "runtime/processes/shared_memory.h"

enum {
    // What a read through the vDSO takes.
    READ_COST_NS = 25,
    // Code that times its work reads fewer in a row.
    READS_PER_PAUSE = 64,
    // Scheduling points this many reads apart are quanta, not work of the thread's own.
    READS_PER_QUANTUM = 16,
    // The default stall: a longer pause could overshoot a deadline by more than load would.
    LONGEST_PAUSE_NS = 50 * NS_PER_MILLISECOND,
    CYCLES_PER_NS = 3,
};

// The reads that a thread has made with nothing else in between.
static THREAD_LOCAL struct {
    uint64_t reads, reads_at_last_step;
    uint64_t paused_ns;
    uint32_t steps;
    uint32_t idle_turns; // Reads in a row that each followed only calls which did nothing.
} streak;

// The thread would have spun meanwhile, so this counts as CPU time.
static void pause_for(struct task *self, const char *call, uint64_t pause_ns) {
    uint64_t idle_ns = virtual_clock.idle_ns;
    struct wait wait = {
        .call = call, .operation = OP_SLEEP, .deadline_ns = virtual_clock.now_ns + pause_ns};
    wait_for(self, &wait);
    virtual_clock.idle_ns = idle_ns;
}

// A loop that keeps time in milliseconds can find its deadline due but not yet past. It then spins
// through waits that end at once, or notifications that nobody hears, until the next millisecond.
static void skip_idle_turns(struct task *self, const char *call) {
    uint32_t steps = self->steps - streak.steps;
    if (self->polling.has_missed_deadline || steps == self->polling.idle_steps)
        streak.idle_turns++;
    else
        streak.idle_turns = 0;
    if (streak.idle_turns == READS_PER_PAUSE && !plan_has(PLAN_FIRST_MODELS)) {
        streak.idle_turns = 0;
        uint64_t now_ns = virtual_clock.lead_ns + virtual_clock.now_ns;
        pause_for(self, call, NS_PER_MILLISECOND - now_ns % NS_PER_MILLISECOND);
    }
    self->polling.has_missed_deadline = false;
    self->polling.idle_steps = 0;
}

// A thread that only watches the clock is sleeping the hard way. It is put to sleep for a quarter
// of the time that it has watched, so the others run first and a long wait costs few reads.
static void charge_read(struct task *self, const char *call) {
    virtual_clock.now_ns += READ_COST_NS;
    virtual_clock.reads++;
    if (self->steps != streak.steps) {
        skip_idle_turns(self, call);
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
        pause_for(self, call, pause_ns);
    }
    streak.steps = self->steps;
}

static struct timespec read_clock(struct task *self, const char *call, clockid_t clock) {
    charge_read(self, call);
    if (shared_memory.count && !outside.is_calm) // Another process may have told us its time there.
        clock_catch_up();
    if (UNLIKELY(this_run.channel->state.eldest_parent))
        clock_publish();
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

INTERPOSE(clock_t, times, (struct tms * used), (used)) {
    long per_second = sysconf(_SC_CLK_TCK), tick_ns = (long)NS_PER_SECOND / per_second;
    struct timespec now = read_clock(self, "times", CLOCK_MONOTONIC);
    struct timespec busy = clock_read(CLOCK_PROCESS_CPUTIME_ID);
    if (used) {
        REAL(times)(used); // For the children's.
        used->tms_utime = busy.tv_sec * per_second + busy.tv_nsec / tick_ns;
        used->tms_stime = 0;
    }
    return now.tv_sec * per_second + now.tv_nsec / tick_ns;
}

INTERPOSE(int, getrusage, (__rusage_who_t who, struct rusage *usage), (who, usage)) {
    if (REAL(getrusage)(who, usage) != 0)
        return -1;
    if (who != RUSAGE_CHILDREN && !plan_has(PLAN_FIRST_MODELS)) {
        usage->ru_utime = span_to_timeval(read_clock(self, "getrusage", CLOCK_PROCESS_CPUTIME_ID));
        usage->ru_stime = (struct timeval){0};
    }
    return 0;
}

EXPORT int ftime(struct timeb *now) {
    struct timespec exact;
    clock_gettime(CLOCK_REALTIME, &exact);
    *now = (struct timeb){.time = exact.tv_sec,
                          .millitm = (unsigned short)(exact.tv_nsec / (long)NS_PER_MILLISECOND)};
    return 0;
}

void __conzz_cycles(void) {
    struct task *self = runtime_enter();
    struct timespec now;
    if (self)
        now = read_clock(self, "rdtsc", CLOCK_MONOTONIC);
    else
        clock_gettime(CLOCK_MONOTONIC, &now);
    __conzz_thread.cycles =
        ((uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec) * CYCLES_PER_NS;
    if (!self)
        return;
    __conzz_thread.processor = processor_of(self);
    runtime_leave_quietly(self);
}
