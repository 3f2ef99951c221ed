#include "fuzzer/search/allowance.h"

enum {
    RUN_EFFORT = 1024, // What the smallest run costs to start.
    // Each of the two credits earns this part of what runs cost, so holds waste an eighth at most.
    EARNING_DIVISOR = 16,
    SLACK = 2,                    // A hold changes the schedule, and with it the length of the run.
    FIRST_USUAL_CREDIT = 1 << 18, // So that the first plans can hold before anything is earned.
    FIRST_EXTRA = 1 << 21,        // About a tenth of a second.
    MOST_EXTRA = 1 << 25,         // Well within the shortest time limit that a run is given.
    PRESSING_DEBTS = 2,  // Holds for likely races that may be wasted before any is paid for.
    SHORT_RUN = 1 << 14, // The ordinary bounds of a hold outlast any work in such a run.
};

struct allowance allowance_initial(void) {
    return (struct allowance){
        .usual_credit = FIRST_USUAL_CREDIT, .extra_credit = FIRST_EXTRA, .next_extra = FIRST_EXTRA};
}

void allowance_grant(const struct allowance *allowance, bool is_pressing, struct plan *plan) {
    bool has_usual = is_pressing || allowance->usual_credit > 0;
    uint64_t extra =
        allowance->extra_credit >= (int64_t)allowance->next_extra ? allowance->next_extra : 0;
    uint64_t pressing_extra =
        CLAMP(SLACK * allowance->longest_outside_wait, FIRST_EXTRA, MOST_EXTRA);
    if (is_pressing && allowance->extra_credit > -PRESSING_DEBTS * (int64_t)pressing_extra)
        extra = MAX(extra, pressing_extra);
    plan_allow(plan, ALLOWANCE_USUAL, has_usual ? SLACK * allowance->longest_run : 0);
    plan_allow(plan, ALLOWANCE_EXTRA, extra);
}

// A run that timed out has told nothing, and may have spent all that it was allowed.
static void charge_in_full(struct allowance *allowance, const struct plan *plan) {
    allowance->usual_credit -= (int64_t)plan_allowance(plan->flags, ALLOWANCE_USUAL);
    allowance->extra_credit -= (int64_t)plan_allowance(plan->flags, ALLOWANCE_EXTRA);
}

void allowance_observe(struct allowance *allowance, const struct observation *observation) {
    const struct plan *plan = observation->request->plan;
    if (observation->run->outcome == RUN_TIMED_OUT) {
        charge_in_full(allowance, plan);
        return;
    }
    uint32_t events = observation->hold_events;
    uint64_t effort = MIN(observation->effort, UINT32_MAX);
    uint64_t added = events & (HOLD_TOOK_USUAL | HOLD_TOOK_EXTRA)
                         ? effort - MIN(effort, allowance->longest_run)
                         : 0;
    uint64_t outside_wait = MIN(observation->outside_wait_ns / EFFORT_NS, UINT32_MAX);
    if (!plan->breakpoint_count && !added) {
        allowance->longest_run = MAX(allowance->longest_run, effort);
        allowance->longest_outside_wait = MAX(allowance->longest_outside_wait, outside_wait);
    }
    if ((events & HOLD_LACKED_USUAL) && allowance->longest_run > SHORT_RUN)
        limit_count(LIMIT_HOLDS, 1);
    if ((events & HOLD_LEFT_OUTSIDE) &&
        allowance->longest_outside_wait > HOLD_OUTSIDE_WAIT_NS / EFFORT_NS)
        limit_count(LIMIT_OUTSIDE_HOLDS, 1);

    uint64_t usual_wait = MIN(outside_wait, allowance->longest_outside_wait);
    int64_t earned = (int64_t)(RUN_EFFORT + effort - added + usual_wait) / EARNING_DIVISOR;
    allowance->usual_credit += earned;
    allowance->extra_credit += earned;
    if (!(events & HOLD_TOOK_EXTRA)) {
        allowance->usual_credit -= (int64_t)added;
        return;
    }
    uint64_t extra = plan_allowance(plan->flags, ALLOWANCE_EXTRA);
    bool was_cut = events & HOLD_WAS_CUT;
    allowance->extra_credit -= (int64_t)MAX(added, was_cut ? extra : 0);
    if (was_cut && extra >= allowance->next_extra)
        allowance->next_extra = MIN(2 * allowance->next_extra, MOST_EXTRA);
}
