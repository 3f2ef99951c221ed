#include "runtime/schedule/idle.h"

#include "runtime/interpose/peers.h"
#include "runtime/interpose/system/mapping.h"
#include "runtime/schedule/breakpoint.h"
#include "runtime/schedule/clock.h"
#include "runtime/schedule/deadlock.h"
#include "runtime/schedule/outside.h"
#include "runtime/schedule/polling.h"
#include "runtime/schedule/queue.h"
#include "runtime/signals.h"

enum {
    POLLS_BEFORE_HURRY = 8,
    POLLS_BEFORE_RELEASE = 24,
    POLLS_PER_LOOK_OUTSIDE = 16,
};

static uint64_t earlier(uint64_t one, uint64_t other) { return one < other ? one : other; }

static void wait_at_real_rate(uint64_t deadline_ns) {
    uint64_t waited = outside_wait(deadline_ns > clock_now_ns ? deadline_ns - clock_now_ns : 0);
    queue_advance_clock(earlier(clock_now_ns + waited, deadline_ns));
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

void idle_while_blocked(void) {
    outside_collect();
    wait_poll();
    if (queue_ready.count)
        return;
    uint64_t deadline_ns = queue_earliest_deadline();
    deadlock_check_suspect();
    if (queue_held.count)
        idle_while_held(deadline_ns);
    else if (outside_is_awaited())
        wait_at_real_rate(deadline_ns);
    else if (deadline_ns != WAIT_NEVER)
        queue_advance_clock(deadline_ns);
    else if (signals_expected() || deadlock_has_unknown_threads())
        wait_at_real_rate(WAIT_NEVER);
    else
        deadlock_report_standstill();
}

// The square of the streak in tens of nanoseconds, up to a millisecond.
static uint64_t hurried_step_ns(void) {
    return earlier((uint64_t)polling_streak * polling_streak * 10, NS_PER_MILLISECOND);
}

static bool may_poll_for_a_peer(void) {
    return signals_expected() || (mapping_any_is_shared() && peers_exist());
}

void idle_while_polling(void) {
    if (++polling_streak < POLLS_BEFORE_HURRY)
        return;
    uint64_t deadline_ns = queue_earliest_deadline();
    if (queue_held.count) {
        breakpoints_note_polling();
        if (polling_streak < POLLS_BEFORE_RELEASE)
            return;
        polling_streak = 0;
        idle_while_held(deadline_ns);
    } else if (outside_is_awaited() || (deadline_ns == WAIT_NEVER && may_poll_for_a_peer())) {
        if (polling_streak % POLLS_PER_LOOK_OUTSIDE == 0)
            wait_at_real_rate(earlier(deadline_ns, clock_now_ns + hurried_step_ns()));
    } else if (deadline_ns == WAIT_NEVER && polling_is_hopeless() &&
               !deadlock_has_unknown_threads()) {
        deadlock_report_livelock();
    } else {
        queue_advance_clock(earlier(deadline_ns, clock_now_ns + hurried_step_ns()));
    }
}
