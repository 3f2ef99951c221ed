#include "runtime/choosers/overtime.h"

#include "runtime/core/progress.h"
#include "runtime/core/scheduler.h"
#include "runtime/log/limit.h"

uint32_t overtime_events;

static uint64_t allowed(enum plan_allowance allowance) {
    return plan_allowance(this_run.flags, allowance);
}

static bool grant(enum hold_event event) {
    overtime_events |= event;
    return true;
}

bool overtime_is_granted(enum hold_purpose purpose) {
    uint64_t effort = scheduler_effort();
    // A run without holds has the one before its exit too, and so says nothing of how long it
    // takes.
    if (purpose != HOLD_EXIT && effort < allowed(ALLOWANCE_USUAL))
        return grant(HOLD_TOOK_USUAL);
    enum progress progress = progress_judge();
    if (progress == PROGRESS_NONE && purpose == HOLD_PROOF && !allowed(ALLOWANCE_USUAL))
        overtime_events |= HOLD_LACKED_USUAL;
    if (progress != PROGRESS_MADE)
        return progress == PROGRESS_UNSURE;
    uint64_t extra = allowed(ALLOWANCE_EXTRA);
    if (extra && effort < allowed(ALLOWANCE_USUAL) + extra)
        return grant(HOLD_TOOK_EXTRA);
    overtime_events |= HOLD_WAS_CUT;
    // A guess that was meant to be brief has lost nothing: other runs make it with an allowance.
    if (extra || purpose == HOLD_PROOF)
        limit_reached(LIMIT_HOLDS);
    return false;
}

bool overtime_may_await_outside(uint64_t waited_ns) {
    if (waited_ns / EFFORT_NS < allowed(ALLOWANCE_EXTRA))
        return grant(HOLD_TOOK_EXTRA);
    overtime_events |= HOLD_WAS_CUT;
    return false;
}
