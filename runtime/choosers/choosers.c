#include "runtime/choosers/choosers.h"

#include "runtime/base/run.h"
#include "runtime/choosers/breakpoint.h"
#include "runtime/choosers/policy/policy.h"
#include "runtime/choosers/replay.h"
#include "runtime/choosers/search.h"
#include "runtime/core/choose.h"
#include "runtime/program/marks.h"

static bool is_replay;

void choosers_take_plan(const struct channel *channel) {
    const struct plan *plan = &channel->plan;
    for (uint32_t i = 0; i < at_most(plan->promoted_count, PLAN_MAX_PROMOTED); i++)
        marks_add_site(plan->promoted[i], SITE_PROMOTED);
    breakpoints_arm(plan->breakpoints, at_most(plan->breakpoint_count, PLAN_MAX_BREAKPOINTS));
    is_replay = plan->policy == POLICY_REPLAY;
    if (is_replay)
        replay_begin(channel);
    else
        search_begin();
}

void choosers_end_set_up(struct task *first) {
    policy_begin(&this_run.channel->plan);
    if (!is_replay)
        search_begin();
    if (chooser.arrive)
        chooser.arrive(first);
}
