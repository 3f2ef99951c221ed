#include "runtime/choosers/idle.h"

#include "runtime/base/run.h"
#include "runtime/choosers/breakpoint.h"
#include "runtime/core/clock.h"
#include "runtime/core/events.h"
#include "runtime/core/outside.h"
#include "runtime/core/polling.h"
#include "runtime/core/queue.h"
#include "runtime/core/wait.h"

enum {
    // The first two let a few pollers each look again, since one of them may have been about to go
    // on.
    POLLS_BEFORE_HURRY = 8,
    POLLS_BEFORE_RELEASE = 24,
    POLLS_PER_LOOK_OUTSIDE = 16, // A look is a system call, which costs about as much as these.
};

static uint64_t earlier(uint64_t one, uint64_t other) { return one < other ? one : other; }

static void wait_at_real_rate(uint64_t deadline_ns) {
    uint64_t waited =
        outside_wait(deadline_ns > virtual_clock.now_ns ? deadline_ns - virtual_clock.now_ns : 0);
    queue_advance_clock(earlier(virtual_clock.now_ns + waited, deadline_ns));
}

// The held threads stay parked only while the others may still get somewhere.
static void idle_while_held(uint64_t deadline_ns) {
    bool awaits_outside = outside_is_awaited();
    if (awaits_outside && breakpoints_may_await_outside()) {
        uint64_t before = clock_real_ns();
        wait_at_real_rate(deadline_ns);
        breakpoints_charge_outside_wait(clock_real_ns() - before);
    } else if (!breakpoints_release_for_jump(deadline_ns)) {
        queue_advance_clock(deadline_ns);
    }
}

// libc may have started a process past us, or one may have changed what we could not see.
static bool wakes_at_last_look(void) {
    if (!outside.has_peers)
        return false;
    outside_meet_peers(STIR_IDLE | STIR_LOOK);
    return queue.ready.count || !outside.has_peers || outside_is_awaited();
}

static void idle_while_blocked(void) {
    outside_collect();
    outside_meet_peers(queue.polled_count ? STIR_IDLE : 0);
    wait_poll();
    if (queue.ready.count)
        return;
    uint64_t deadline_ns = queue_earliest_deadline();
    event_time_passes();
    if (queue.held.count)
        idle_while_held(deadline_ns);
    else if (outside_is_awaited())
        wait_at_real_rate(deadline_ns);
    else if (deadline_ns != WAIT_NEVER)
        queue_advance_clock(deadline_ns);
    else if (event_may_get_signal() || carriers_are_unknown())
        wait_at_real_rate(WAIT_NEVER);
    else if (!wakes_at_last_look())
        event_standstill();
}

// The square of the streak in tens of nanoseconds, up to a millisecond.
static uint64_t hurried_step_ns(void) {
    return earlier((uint64_t)polling.streak * polling.streak * 10, NS_PER_MILLISECOND);
}

static bool may_poll_for_a_peer(void) { return event_may_get_signal() || event_may_get_write(); }

// The same, more gently, since the threads may yet be working.
static void idle_while_polling(void) {
    if (++polling.streak < POLLS_BEFORE_HURRY)
        return;
    if (polling.streak % POLLS_PER_LOOK_OUTSIDE == 0 && queue.polled_count)
        outside_meet_peers(STIR_IDLE);
    uint64_t deadline_ns = queue_earliest_deadline();
    if (queue.held.count) {
        breakpoints_note_polling();
        if (polling.streak < POLLS_BEFORE_RELEASE)
            return;
        polling.streak = 0;
        idle_while_held(deadline_ns);
    } else if (outside_is_awaited() || (deadline_ns == WAIT_NEVER && may_poll_for_a_peer())) {
        if (polling.streak % POLLS_PER_LOOK_OUTSIDE == 0)
            wait_at_real_rate(earlier(deadline_ns, virtual_clock.now_ns + hurried_step_ns()));
    } else if (deadline_ns == WAIT_NEVER && polling_is_hopeless() && !carriers_are_unknown()) {
        event_livelock();
    } else if (deadline_ns != WAIT_NEVER && polling_awaits_clock() &&
               !plan_has(PLAN_FIRST_MODELS)) {
        queue_advance_clock(deadline_ns);
    } else {
        queue_advance_clock(earlier(deadline_ns, virtual_clock.now_ns + hurried_step_ns()));
    }
}

void idle_until_runnable(void) {
    if (queue.ready.count && queue.ready.count == polling.count)
        idle_while_polling();
    while (!queue.ready.count)
        idle_while_blocked();
}
