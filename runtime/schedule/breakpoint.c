#include "runtime/schedule/breakpoint.h"

#include "common/format/rng.h"
#include "runtime/base/arena.h"
#include "runtime/coverage/context.h"
#include "runtime/process.h"
#include "runtime/report/limit.h"
#include "runtime/report/trace_writer.h"
#include "runtime/schedule/choice.h"
#include "runtime/schedule/clock.h"
#include "runtime/schedule/outside.h"
#include "runtime/schedule/overtime.h"
#include "runtime/schedule/progress.h"
#include "runtime/schedule/queue.h"
#include "runtime/schedule/scheduler.h"

// The ordinary bounds: a few milliseconds each. Progress is watched over their later half.
enum { HOLD_STEPS = 40000, UNHURRIED_HOLD_STEPS = 160000, MOST_JUMPS = 1500 };

// A program with a periodic timer never runs out of jumps, and a plan may have a hundred holds.
enum { MOST_JUMPS_IN_RUN = 5 * MOST_JUMPS };

#define OUTSIDE_WAIT_NS (2 * NS_PER_MILLISECOND)

// A recurring hold outlasts work that is done every second, and not a timeout of several.
#define RECURRING_HOLD_NS (1100 * NS_PER_MILLISECOND)

struct breakpoint {
    struct plan_breakpoint plan;
    uint32_t arrivals[2];
    uint32_t disappointments;
    bool is_spent;
    uint64_t held_at_step, held_at_ns; // When its last hold began.
};

static struct breakpoint *breakpoints;
static unsigned breakpoint_count, jumps_outlasted;
static uint64_t outside_waited_held_ns; // By the whole run, while any thread was held.
static struct table named;
static struct rng rng;

static const struct plan_spot *spot_of(const struct breakpoint *breakpoint, unsigned side) {
    return side ? &breakpoint->plan.second : &breakpoint->plan.first;
}

static uint64_t key_of(const struct plan_spot *spot) {
    return spot->site ? spot->site : spot->context;
}

void breakpoints_arm(const struct plan_breakpoint *planned, unsigned count) {
    rng.state = ~process_settings.seed;
    breakpoints = arena_allocate(count * sizeof *breakpoints);
    breakpoint_count = count;
    jumps_outlasted = 0;
    outside_waited_held_ns = 0;
    for (unsigned i = 0; i < count; i++) {
        breakpoints[i].plan = planned[i];
        for (unsigned side = 0; side < 2; side++) {
            const struct plan_spot *spot = spot_of(&breakpoints[i], side);
            if (key_of(spot))
                table_add(&named, key_of(spot));
            module_mark_site(spot->site, SITE_BREAKPOINT);
        }
    }
}

bool breakpoints_name(uint64_t key) { return key && table_find(&named, key); }

static size_t extent(const struct intent *intent) { return intent->size ? intent->size : 1; }

static bool is_at(const struct thread *thread, const struct plan_spot *spot) {
    const struct intent *intent = &thread->intent;
    const struct point *point = intent->point;
    if (spot->site ? spot->site != point->site
                   : !spot->context || point->position != context_of(point->position)->base)
        return false;
    return (!spot->context || spot->context == point->context) &&
           (!spot->thread || spot->thread == thread->key) &&
           (!spot->address || spot->address - intent->object < extent(intent)) &&
           thread->steps >= spot->from_step;
}

static bool touch_same_object(const struct intent *one, const struct intent *other) {
    return one->object < other->object + extent(other) && other->object < one->object + extent(one);
}

static struct thread *held_partner(const struct thread *self, const struct breakpoint *breakpoint,
                                   unsigned side) {
    for (unsigned i = 0; i < queue_held.count; i++) {
        struct thread *thread = queue_held.items[i];
        if (is_at(thread, spot_of(breakpoint, !side)) &&
            (!(breakpoint->plan.flags & BREAKPOINT_SAME_OBJECT) ||
             touch_same_object(&self->intent, &thread->intent)))
            return thread;
    }
    return NULL;
}

static void release(struct thread *thread) {
    queue_set_state(thread, THREAD_READY);
    if (!queue_held.count)
        progress_end_watch();
}

static void disarm(struct breakpoint *breakpoint) {
    breakpoint->is_spent = true;
    for (unsigned i = queue_held.count; i--;)
        if (queue_held.items[i]->hold.breakpoint == breakpoint)
            release(queue_held.items[i]);
}

static bool is_unhurried(const struct breakpoint *breakpoint) {
    return breakpoint && (breakpoint->plan.flags & BREAKPOINT_UNHURRIED);
}

static bool recurs(const struct breakpoint *breakpoint) {
    return breakpoint && (breakpoint->plan.flags & BREAKPOINT_RECURS);
}

static bool is_pressing(const struct breakpoint *breakpoint) {
    return breakpoint && (breakpoint->plan.flags & BREAKPOINT_PRESSING);
}

static bool is_long(const struct breakpoint *breakpoint) {
    return is_unhurried(breakpoint) && !recurs(breakpoint);
}

static uint64_t step_bound(const struct breakpoint *breakpoint) {
    return is_unhurried(breakpoint) ? UNHURRIED_HOLD_STEPS : HOLD_STEPS;
}

// A recurring hold is meant to be brief; each of its candidates also gets holds of its own.
static void watch_progress_for(const struct thread *thread) {
    if (!recurs(thread->hold.breakpoint))
        progress_begin_watch();
}

static bool has_overtime(const struct thread *thread) {
    const struct breakpoint *breakpoint = thread->hold.breakpoint;
    if (!breakpoint)
        return overtime_is_granted(HOLD_EXIT);
    return !recurs(breakpoint) &&
           overtime_is_granted(is_unhurried(breakpoint) ? HOLD_PROOF : HOLD_SEARCH);
}

static void hold(struct thread *self, struct breakpoint *breakpoint) {
    if (recurs(breakpoint)) {
        breakpoint->plan.first.skip = UINT32_MAX;
        breakpoint->held_at_step = scheduler_steps;
        breakpoint->held_at_ns = clock_now_ns;
    }
    self->hold = (struct thread_hold){.breakpoint = breakpoint,
                                      .until_step = scheduler_steps + step_bound(breakpoint)};
    queue_set_state(self, THREAD_HELD);
}

void breakpoints_hold(struct thread *self) { hold(self, NULL); }

static void meet(struct breakpoint *breakpoint, struct thread *first, struct thread *second) {
    disarm(breakpoint);
    if (first->state == THREAD_HELD)
        release(first);
    if (second->state == THREAD_HELD)
        release(second);
    if (breakpoint->plan.flags & BREAKPOINT_LINGERS)
        hold(second, breakpoint);
    choice_favour(first, breakpoint->plan.lead, second, breakpoint->plan.follow);
    struct trace_meeting meeting = {.breakpoint = (uint32_t)(breakpoint - breakpoints)};
    trace_write(TRACE_MEETING, &meeting, sizeof meeting);
}

bool breakpoints_arrive(struct thread *self) {
    if (threads_live.count < 2)
        return false;
    struct breakpoint *holder = NULL;
    for (struct breakpoint *each = breakpoints; each < breakpoints + breakpoint_count; each++) {
        for (unsigned side = 0; side < 2 && !each->is_spent; side++) {
            if (!is_at(self, spot_of(each, side)) ||
                each->arrivals[side]++ < spot_of(each, side)->skip)
                continue;
            struct thread *partner = held_partner(self, each, side);
            if (partner) {
                meet(each, side ? partner : self, side ? self : partner);
                return true;
            }
            if (!holder && !(side && (each->plan.flags & BREAKPOINT_ONE_SIDED)))
                holder = each;
        }
    }
    // Each arrival looks at all that are held, which only a proof is worth in a crowd.
    if (holder && queue_held.count >= CROWD_THREADS && !is_long(holder)) {
        limit_reached_in_run(LIMIT_CROWDS);
        return false;
    }
    if (holder)
        hold(self, holder);
    return holder != NULL;
}

// Spreads the holds over a run of any length. Returns false if nothing ran during the last one,
// which is then made up for soon. The step that a held thread takes as it parks does not count.
static bool space_out(struct breakpoint *breakpoint) {
    bool has_seen_work = scheduler_steps > breakpoint->held_at_step + 1;
    uint64_t arrivals = breakpoint->arrivals[0];
    uint64_t next =
        arrivals + rng_next(&rng) % (has_seen_work ? 4 * arrivals + 1 : arrivals / 2 + 1);
    breakpoint->plan.first.skip = next < UINT32_MAX ? (uint32_t)next : UINT32_MAX;
    return has_seen_work;
}

static void disappoint(struct thread *thread) {
    struct breakpoint *breakpoint = thread->hold.breakpoint;
    release(thread);
    if (recurs(breakpoint) && !space_out(breakpoint))
        return;
    if (breakpoint && ++breakpoint->disappointments >= breakpoint->plan.patience)
        breakpoint->is_spent = true;
}

void breakpoints_release_overdue(void) {
    for (unsigned i = queue_held.count; i--;) {
        struct thread *thread = queue_held.items[i];
        if (thread->hold.until_step <= scheduler_steps + step_bound(thread->hold.breakpoint) / 2)
            watch_progress_for(thread);
        if (thread->hold.until_step <= scheduler_steps && !has_overtime(thread))
            disappoint(thread);
    }
}

void breakpoints_note_polling(void) {
    for (unsigned i = 0; !progress_is_watched && i < queue_held.count; i++)
        watch_progress_for(queue_held.items[i]);
}

// What a hold does when only a jump of the clock, or polling, lets another thread go on.
enum patience { HOLD_ENDS, HOLD_OUTLASTS_JUMP, HOLD_OUTLASTS_POLLING };

static enum patience patience_of(struct thread *thread, uint64_t deadline_ns) {
    const struct breakpoint *breakpoint = thread->hold.breakpoint;
    if (deadline_ns == WAIT_NEVER || !is_unhurried(breakpoint) ||
        (recurs(breakpoint) && deadline_ns > breakpoint->held_at_ns + RECURRING_HOLD_NS))
        return queue_ready.count && has_overtime(thread) ? HOLD_OUTLASTS_POLLING : HOLD_ENDS;
    if (thread->hold.jumps >= MOST_JUMPS / 2)
        watch_progress_for(thread);
    bool is_within_bounds = thread->hold.jumps++ < MOST_JUMPS &&
                            (recurs(breakpoint) || jumps_outlasted++ < MOST_JUMPS_IN_RUN);
    return is_within_bounds || has_overtime(thread) ? HOLD_OUTLASTS_JUMP : HOLD_ENDS;
}

// Most other candidates are false, and the outside waits for the held thread. The search knows
// whether the program ever waits that long by itself.
static void note_outside_cut(const struct thread_hold *hold) {
    if (!is_long(hold->breakpoint) || hold->outside_wait_ns < HOLD_OUTSIDE_WAIT_NS ||
        !outside_is_awaited())
        return;
    if (is_pressing(hold->breakpoint))
        limit_reached(LIMIT_OUTSIDE_HOLDS);
    else
        overtime_events |= HOLD_LEFT_OUTSIDE;
}

// Every hold but an unhurried one must keep within the stall limit. The hold before an exit goes
// last, since nothing happens after it.
bool breakpoints_release_for_jump(uint64_t deadline_ns) {
    if (deadline_ns != WAIT_NEVER && queue_may_stall_until(deadline_ns))
        return false;
    struct thread *chosen = NULL;
    struct thread *exiting = NULL;
    bool polls_on = false;
    uint32_t seen = 0;
    for (unsigned i = 0; i < queue_held.count; i++) {
        struct thread *thread = queue_held.items[i];
        enum patience patience = patience_of(thread, deadline_ns);
        polls_on |= patience == HOLD_OUTLASTS_POLLING;
        if (patience != HOLD_ENDS)
            continue;
        if (!thread->hold.breakpoint)
            exiting = thread;
        else if (rng_one_in(&rng, ++seen))
            chosen = thread;
    }
    if (chosen)
        note_outside_cut(&chosen->hold);
    if (chosen || (exiting && !polls_on))
        disappoint(chosen ? chosen : exiting);
    return chosen || exiting || polls_on;
}

// A hold for a likely race has the plan's allowance to itself, and the other long ones share it.
static bool may_await_outside(const struct thread_hold *hold) {
    if (!is_unhurried(hold->breakpoint) && !queue_may_stall_until(clock_now_ns + OUTSIDE_WAIT_NS))
        return false;
    if (!is_long(hold->breakpoint))
        return hold->outside_wait_ns < OUTSIDE_WAIT_NS;
    return hold->outside_wait_ns < HOLD_OUTSIDE_WAIT_NS ||
           overtime_may_await_outside(is_pressing(hold->breakpoint) ? hold->outside_wait_ns
                                                                    : outside_waited_held_ns);
}

bool breakpoints_may_await_outside(void) {
    for (unsigned i = 0; i < queue_held.count; i++)
        if (!may_await_outside(&queue_held.items[i]->hold))
            return false;
    return true;
}

void breakpoints_charge_outside_wait(uint64_t ns) {
    outside_waited_held_ns += ns;
    for (unsigned i = 0; i < queue_held.count; i++)
        queue_held.items[i]->hold.outside_wait_ns += ns;
}
