#include "runtime/choosers/breakpoint.h"

#include "common/format/rng.h"
#include "runtime/choosers/overtime.h"
#include "runtime/choosers/search.h"
#include "runtime/core/clock.h"
#include "runtime/core/outside.h"
#include "runtime/core/polling.h"
#include "runtime/core/progress.h"
#include "runtime/core/queue.h"
#include "runtime/core/scheduler.h"
#include "runtime/log/check.h"
#include "runtime/log/limit.h"
#include "runtime/log/trace_writer.h"
#include "runtime/memory/arena.h"
#include "runtime/program/context.h"
#include "runtime/program/marks.h"

// The ordinary bounds: a few milliseconds each. Progress is watched over their later half.
enum { HOLD_STEPS = 40000, UNHURRIED_HOLD_STEPS = 160000, MOST_JUMPS = 1500 };

// A program with a periodic timer never runs out of jumps, and a plan may have a hundred holds.
enum { MOST_JUMPS_IN_RUN = 5 * MOST_JUMPS };

// Real time that a guess may wait for the outside: enough for a peer on this machine to answer.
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

static struct {
    struct breakpoint *items;
    unsigned count, jumps_outlasted;
    uint64_t outside_waited_held_ns; // By the whole run, while any thread was held.
    struct rng rng;
} armed;

static const struct plan_spot *spot_of(const struct breakpoint *breakpoint, unsigned side) {
    return side ? &breakpoint->plan.second : &breakpoint->plan.first;
}

void breakpoints_arm(const struct plan_breakpoint *planned, unsigned count) {
    armed.items = arena_allocate(count * sizeof *armed.items);
    armed.count = count;
    armed.jumps_outlasted = 0;
    armed.outside_waited_held_ns = 0;
    for (unsigned i = 0; i < count; i++) {
        armed.items[i].plan = planned[i];
        for (unsigned side = 0; side < 2; side++) {
            const struct plan_spot *spot = spot_of(&armed.items[i], side);
            if (!spot->site)
                marks_add_entry(spot->context);
            marks_add_site(spot->site, SITE_BREAKPOINT);
        }
    }
}

void breakpoints_seed(uint64_t seed) { armed.rng.state = ~seed; }

static size_t extent(const struct intent *intent) { return intent->size ? intent->size : 1; }

static bool is_at_entry(const struct task *task) {
    uint32_t position = task->intent.point->position;
    return task->is_proxy ? task->is_at_entry : position == context_of(position)->base;
}

static bool is_at(const struct task *task, const struct plan_spot *spot) {
    const struct intent *intent = &task->intent;
    const struct point *point = intent->point;
    if (spot->site ? spot->site != point->site : !spot->context || !is_at_entry(task))
        return false;
    return (!spot->context || spot->context == point->context) &&
           (!spot->thread || spot->thread == task->key) &&
           (!spot->address || spot->address - intent->address < extent(intent)) &&
           task->steps >= spot->from_step;
}

static bool touch_same_object(const struct intent *one, const struct intent *other) {
    return one->address < other->address + extent(other) &&
           other->address < one->address + extent(one);
}

static struct task *held_partner(const struct task *self, const struct breakpoint *breakpoint,
                                 unsigned side) {
    for (unsigned i = 0; i < queue.held.count; i++) {
        struct task *task = queue.held.items[i];
        if (is_at(task, spot_of(breakpoint, !side)) &&
            (!(breakpoint->plan.flags & BREAKPOINT_SAME_OBJECT) ||
             touch_same_object(&self->intent, &task->intent)))
            return task;
    }
    return NULL;
}

static void release(struct task *task) {
    CHECK(task->state == TASK_HELD);
    queue_set_state(task, TASK_READY);
    if (!queue.held.count)
        progress_end_watch();
}

static void disarm(struct breakpoint *breakpoint) {
    breakpoint->is_spent = true;
    for (unsigned i = queue.held.count; i--;)
        if (task_hold(queue.held.items[i])->breakpoint == breakpoint)
            release(queue.held.items[i]);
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
static void watch_progress_for(const struct task *task) {
    if (!recurs(task_hold(task)->breakpoint))
        progress_begin_watch(false);
}

static bool has_overtime(const struct task *task) {
    const struct breakpoint *breakpoint = task_hold(task)->breakpoint;
    if (!breakpoint)
        return overtime_is_granted(HOLD_EXIT);
    return !recurs(breakpoint) &&
           overtime_is_granted(is_unhurried(breakpoint) ? HOLD_PROOF : HOLD_SEARCH);
}

static void hold(struct task *self, struct breakpoint *breakpoint) {
    if (recurs(breakpoint)) {
        breakpoint->plan.first.skip = UINT32_MAX;
        breakpoint->held_at_step = scheduler.steps;
        breakpoint->held_at_ns = virtual_clock.now_ns;
    }
    *task_hold(self) = (struct task_hold){.breakpoint = breakpoint,
                                          .until_step = scheduler.steps + step_bound(breakpoint)};
    queue_set_state(self, TASK_HELD);
    if (progress_watch.is_for_hangs)
        progress_end_watch();
}

void breakpoints_hold(struct task *self) { hold(self, NULL); }

static void meet(struct breakpoint *breakpoint, struct task *first, struct task *second) {
    disarm(breakpoint);
    if (first->state == TASK_HELD)
        release(first);
    if (second->state == TASK_HELD)
        release(second);
    if (breakpoint->plan.flags & BREAKPOINT_LINGERS)
        hold(second, breakpoint);
    search_favour(first, breakpoint->plan.lead, second, breakpoint->plan.follow);
    struct trace_meeting meeting = {.breakpoint = (uint32_t)(breakpoint - armed.items)};
    trace_write(TRACE_MEETING, &meeting, sizeof meeting);
}

bool breakpoints_arrive(struct task *self) {
    if (tasks.live.count < 2 && !tasks.expects_handlers)
        return false;
    struct breakpoint *holder = NULL;
    for (struct breakpoint *each = armed.items; each < armed.items + armed.count; each++) {
        for (unsigned side = 0; side < 2 && !each->is_spent; side++) {
            if (!is_at(self, spot_of(each, side)) ||
                each->arrivals[side]++ < spot_of(each, side)->skip)
                continue;
            struct task *partner = held_partner(self, each, side);
            if (partner) {
                meet(each, side ? partner : self, side ? self : partner);
                return true;
            }
            if (!holder && !(side && (each->plan.flags & BREAKPOINT_ONE_SIDED)))
                holder = each;
        }
    }
    // Each arrival looks at all that are held, which only a proof is worth in a crowd.
    if (holder && queue.held.count >= CROWD_TASKS && !is_long(holder)) {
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
    bool has_seen_work = scheduler.steps > breakpoint->held_at_step + 1;
    uint64_t arrivals = breakpoint->arrivals[0];
    uint64_t next =
        arrivals + rng_next(&armed.rng) % (has_seen_work ? 4 * arrivals + 1 : arrivals / 2 + 1);
    breakpoint->plan.first.skip = next < UINT32_MAX ? (uint32_t)next : UINT32_MAX;
    return has_seen_work;
}

static void disappoint(struct task *task) {
    struct breakpoint *breakpoint = task_hold(task)->breakpoint;
    release(task);
    if (recurs(breakpoint) && !space_out(breakpoint))
        return;
    if (breakpoint && ++breakpoint->disappointments >= breakpoint->plan.patience)
        breakpoint->is_spent = true;
}

static bool do_all_loop_in_libraries(void) {
    for (unsigned i = 0; i < queue.ready.count; i++)
        if (task_has_work(queue.ready.items[i]) && !polling_loops_in_library(queue.ready.items[i]))
            return false;
    return queue.ready.count > polling.count;
}

void breakpoints_release_overdue(void) {
    bool are_idle = queue.held.count && do_all_loop_in_libraries();
    for (unsigned i = queue.held.count; i--;) {
        struct task *task = queue.held.items[i];
        uint64_t until_step = are_idle ? 0 : task_hold(task)->until_step;
        if (until_step <= scheduler.steps + step_bound(task_hold(task)->breakpoint) / 2)
            watch_progress_for(task);
        if (until_step <= scheduler.steps && !has_overtime(task))
            disappoint(task);
    }
}

bool breakpoints_await_proof(void) {
    for (unsigned i = 0; i < armed.count; i++)
        if (is_long(&armed.items[i]) && !armed.items[i].is_spent)
            return true;
    return false;
}

void breakpoints_note_polling(void) {
    for (unsigned i = 0; !progress_watch.is_on && i < queue.held.count; i++)
        watch_progress_for(queue.held.items[i]);
}

// What a hold does when only a jump of the clock, or polling, lets another thread go on.
enum fate { HOLD_ENDS, HOLD_OUTLASTS_JUMP, HOLD_OUTLASTS_POLLING };

static enum fate fate_of(struct task *task, uint64_t deadline_ns) {
    const struct breakpoint *breakpoint = task_hold(task)->breakpoint;
    if (deadline_ns == WAIT_NEVER || !is_unhurried(breakpoint) ||
        (recurs(breakpoint) && deadline_ns > breakpoint->held_at_ns + RECURRING_HOLD_NS))
        return queue.ready.count && has_overtime(task) ? HOLD_OUTLASTS_POLLING : HOLD_ENDS;
    if (task_hold(task)->jumps >= MOST_JUMPS / 2)
        watch_progress_for(task);
    bool is_within_bounds = task_hold(task)->jumps++ < MOST_JUMPS &&
                            (recurs(breakpoint) || armed.jumps_outlasted++ < MOST_JUMPS_IN_RUN);
    return is_within_bounds || has_overtime(task) ? HOLD_OUTLASTS_JUMP : HOLD_ENDS;
}

// Most other candidates are false, and the outside waits for the held thread. The search knows
// whether the program ever waits that long by itself.
static void note_outside_cut(const struct task_hold *hold) {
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
    struct task *chosen = NULL;
    struct task *exiting = NULL;
    bool polls_on = false;
    uint32_t seen = 0;
    for (unsigned i = 0; i < queue.held.count; i++) {
        struct task *task = queue.held.items[i];
        enum fate fate = fate_of(task, deadline_ns);
        polls_on |= fate == HOLD_OUTLASTS_POLLING;
        if (fate != HOLD_ENDS)
            continue;
        if (!task_hold(task)->breakpoint)
            exiting = task;
        else if (rng_one_in(&armed.rng, ++seen))
            chosen = task;
    }
    if (chosen)
        note_outside_cut(task_hold(chosen));
    if (chosen || (exiting && !polls_on))
        disappoint(chosen ? chosen : exiting);
    return chosen || exiting || polls_on;
}

// A hold for a likely race has the plan's allowance to itself, and the other long ones share it.
static bool may_await_outside(const struct task_hold *hold) {
    if (!is_unhurried(hold->breakpoint) &&
        !queue_may_stall_until(virtual_clock.now_ns + OUTSIDE_WAIT_NS))
        return false;
    if (!is_long(hold->breakpoint))
        return hold->outside_wait_ns < OUTSIDE_WAIT_NS;
    return hold->outside_wait_ns < HOLD_OUTSIDE_WAIT_NS ||
           overtime_may_await_outside(is_pressing(hold->breakpoint) ? hold->outside_wait_ns
                                                                    : armed.outside_waited_held_ns);
}

bool breakpoints_may_await_outside(void) {
    for (unsigned i = 0; i < queue.held.count; i++)
        if (!may_await_outside(task_hold(queue.held.items[i])))
            return false;
    return true;
}

void breakpoints_charge_outside_wait(uint64_t ns) {
    armed.outside_waited_held_ns += ns;
    for (unsigned i = 0; i < queue.held.count; i++)
        task_hold(queue.held.items[i])->outside_wait_ns += ns;
}

void breakpoints_carry(struct carry *carry) {
    unsigned count = armed.count;
    CARRY(carry, count);
    CARRY(carry, armed.rng);
    CARRY(carry, armed.jumps_outlasted);
    for (unsigned i = 0; count == armed.count && i < count; i++) {
        struct breakpoint *each = &armed.items[i];
        CARRY(carry, each->plan.first.skip);
        carry_value(carry, each->arrivals, sizeof *each - offsetof(struct breakpoint, arrivals));
    }
}

void breakpoints_carry_hold(struct carry *carry, struct task *task) {
    struct task_hold *hold = task_hold(task);
    uint32_t index = hold->breakpoint ? (uint32_t)(hold->breakpoint - armed.items) : UINT32_MAX;
    CARRY(carry, index);
    hold->breakpoint = index < armed.count ? &armed.items[index] : NULL;
    CARRY(carry, hold->until_step);
    CARRY(carry, hold->jumps);
    CARRY(carry, hold->outside_wait_ns);
}
