#include "runtime/choosers/choosers.h"

#include "runtime/base/run.h"
#include "runtime/choosers/breakpoint.h"
#include "runtime/choosers/hurry.h"
#include "runtime/choosers/policy/policy.h"
#include "runtime/choosers/replay.h"
#include "runtime/choosers/script/script.h"
#include "runtime/choosers/search.h"
#include "runtime/core/choose.h"
#include "runtime/program/marks.h"

static bool is_replay;
static const struct plan *first_plan;

static void arm(const struct plan *plan) {
    for (uint32_t i = 0; i < at_most(plan->promoted_count, PLAN_MAX_PROMOTED); i++)
        marks_add_site(plan->promoted[i], SITE_PROMOTED);
    breakpoints_arm(plan->breakpoints, at_most(plan->breakpoint_count, PLAN_MAX_BREAKPOINTS));
    is_replay = plan->policy == POLICY_REPLAY;
}

void choosers_take_plan(const struct plan *plan) {
    first_plan = plan;
    hurry_arm(plan->hurry_after);
    arm(plan);
    if (is_replay)
        replay_begin(this_run.channel);
    else
        search_begin();
}

// A plan that only adds holds to its trunk keeps the trunk's schedule until one acts.
static bool goes_on_as_trunk(const struct plan *plan) {
    return plan->policy == POLICY_RUN_ON && plan->seed == plan->anchor.trunk_seed &&
           !(plan->flags & (PLAN_EARLY_TIMERS | PLAN_SPURIOUS_WAKES));
}

void choosers_pass_anchor(const struct plan *plan) {
    bool was_replay = is_replay;
    arm(plan);
    this_run.memory = plan->memory;
    if (goes_on_as_trunk(plan))
        return;
    policy_begin(plan);
    if (is_replay && !was_replay)
        replay_begin(this_run.channel);
    if (is_replay)
        return;
    search_begin();
    search_pass_anchor();
    for (unsigned i = 0; chooser.arrive && i < tasks.live.count; i++)
        chooser.arrive(tasks.live.items[i]);
}

void choosers_end_set_up(struct task *first) {
    policy_begin(first_plan);
    this_run.memory = first_plan->memory;
    if (!is_replay)
        search_begin();
    if (first_plan->policy == POLICY_SCRIPT && run_is_exhaustive())
        script_begin(first_plan);
    if (chooser.arrive)
        chooser.arrive(first);
}
