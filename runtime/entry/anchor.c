#include "runtime/entry/anchor.h"

#include <string.h>

#include "runtime/base/raw_syscall.h"
#include "runtime/base/run.h"
#include "runtime/base/shortcut.h"
#include "runtime/choosers/breakpoint.h"
#include "runtime/choosers/choosers.h"
#include "runtime/core/events.h"
#include "runtime/core/scheduler.h"
#include "runtime/entry/memory_hooks.h"
#include "runtime/entry/process.h"
#include "runtime/log/trace_writer.h"
#include "runtime/observers/coverage/landmarks.h"
#include "runtime/observers/coverage/operations.h"
#include "runtime/observers/races/recent.h"
#include "runtime/observers/races/shadow.h"
#include "runtime/program/context.h"

enum { STEPS_PER_LOOK = 16 }; // At the work done. A hand-over at each would add a thousand.

static struct plan trunk SPARSE;

static struct {
    enum { ON_SURVEY, ON_TRUNK, IN_WINDOW } stage;
    uint64_t end_work;
    uint32_t window;
    bool is_timed;
} anchor;

static uint64_t work_done(void) { return trace_work(scheduler_effort(), shadow_access_count); }

static void silence_alarms(void) {
    scheduler.alarm_step = UINT64_MAX;
    shadow_alarm_count = 0;
}

// Only the run's first program has the steps that the anchor counts.
const struct plan *anchor_begin(const struct plan *plan) {
    if (LIKELY(!(plan->flags & PLAN_ANCHORED)) ||
        this_run.channel->state.programs_started > this_run.is_active)
        return plan;
    bool replays_trunk = plan->policy == POLICY_REPLAY && !plan->anchor.is_replay_late;
    trunk.seed = plan->anchor.trunk_seed;
    trunk.policy = replays_trunk ? POLICY_REPLAY : POLICY_RUN_ON;
    trunk.hurry_after = plan->hurry_after;
    trunk.promoted_count = at_most(plan->anchor.trunk_promoted, PLAN_MAX_PROMOTED);
    memcpy(trunk.promoted, plan->promoted, trunk.promoted_count * sizeof *trunk.promoted);
    trunk.flags = plan_trunk_flags(plan->flags);
    anchor.is_timed = plan->anchor.is_timed;
    anchor.stage = plan_is_survey(plan) ? ON_SURVEY : ON_TRUNK;
    scheduler.alarm_step = plan_is_survey(plan) ? 0 : plan->anchor.step;
    return &trunk;
}

// A function learns at its entry whether the plan marks any of its accesses.
static bool is_marked_frame_open(void) {
    for (unsigned i = 0; i < tasks.live.count; i++) {
        const struct task *task = tasks.live.items[i];
        for (uint32_t position = task->intent.point->position; position & POSITION_MASK;
             position = context_of(position)->caller)
            if (context_of(position)->function->marks)
                return true;
    }
    return false;
}

static void take_plan(struct task *self, const struct plan *plan) {
    this_run.flags = plan->flags | PLAN_CHECK;
    choosers_pass_anchor(plan);
    event_memory_is_chosen(self);
    bool adds_marks = plan->promoted_count > trunk.promoted_count || plan->breakpoint_count;
    if (adds_marks) {
        module_rearm();
        contexts_rearm();
        for (unsigned i = 0; i < tasks.live.count; i++)
            task_rearm(tasks.live.items[i]);
    }
    if (plan_has(PLAN_PROMOTE_ALL) || (adds_marks && is_marked_frame_open()))
        memory_hooks_arm_all();
    self->carrier.hooks->slice++;
    recent_forget();
}

static void await_window_end(void) {
    scheduler.alarm_step = scheduler.steps + STEPS_PER_LOOK;
    shadow_alarm_count = shadow_access_count + (anchor.end_work - work_done()) * ACCESSES_PER_WORK;
}

static void reach_anchor(struct task *self) {
    const struct plan *plan = &this_run.channel->plan;
    event_set_up_ends();
    operations_note_anchor();
    for (unsigned i = 0; i < tasks.live.count; i++)
        task_note_anchor(tasks.live.items[i]);
    while (shortcut.at_anchor && scheduler.steps >= plan->anchor.step) {
        this_run.channel->state.work = work_done();
        shortcut.at_anchor(self);
    }
    if (shortcut.at_anchor) { // This process is to be a snapshot from further along the trunk.
        scheduler.alarm_step = plan->anchor.step;
        return;
    }

    struct trace_end totals = scheduler_totals();
    totals.accesses = shadow_access_count;
    trace_write(TRACE_ANCHOR, &totals, sizeof totals);
    take_plan(self, plan);
    anchor.stage = IN_WINDOW;
    anchor.window = plan->anchor.window;
    anchor.end_work = work_done() + anchor.window;
    if (anchor.window)
        await_window_end();
    else
        silence_alarms();
}

void anchor_cut(void) {
    if (shortcut.before_cut)
        shortcut.before_cut();
    process_finish();
    this_run.channel->state.is_cut = true;
    for (;;)
        RAW_SYSCALL(SYS_exit_group, 0);
}

// The window of a proof begins when its holds are over.
static void look_at_window(void) {
    if (breakpoints_await_proof())
        anchor.end_work = work_done() + anchor.window;
    else if (work_done() >= anchor.end_work)
        anchor_cut();
    await_window_end();
}

OUT_OF_LINE void anchor_hear_step(struct task *self) {
    if (anchor.stage == ON_SURVEY)
        landmarks_note(self, work_done(), anchor.is_timed);
    else if (anchor.stage == ON_TRUNK)
        reach_anchor(self);
    else
        look_at_window();
}

OUT_OF_LINE void anchor_hear_access(void) { look_at_window(); }

void anchor_hear_silence(uint64_t ns) {
    if (anchor.stage != IN_WINDOW || !anchor.is_timed || scheduler.alarm_step == UINT64_MAX)
        return;
    this_run.channel->state.has_silence = true;
    anchor.end_work -= anchor.end_work < ns / EFFORT_NS ? anchor.end_work : ns / EFFORT_NS;
    look_at_window();
}

void anchor_forked(void) { silence_alarms(); }
