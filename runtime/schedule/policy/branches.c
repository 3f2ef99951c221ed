// A random walk that starts afresh, from another seed, at each of the plan's branches in turn. Two
// plans that begin with the same branches take the same schedule until they differ, so a search
// can go back to any step of an earlier run and try something else from there.
#include "runtime/process.h"
#include "runtime/schedule/policy/policy.h"

enum { WALK_PACES = 4 };

static struct plan_share *branches;
static unsigned branch_count, taken;
static uint32_t switch_odds;
static bool is_at_branch;

static void draw_pace(void) {
    switch_odds = process_settings.depth << rng_below(&policy_rng, WALK_PACES);
}

static void begin(const struct plan *plan) {
    branches = policy_shares(plan, &branch_count);
    draw_pace();
}

static struct thread *pick(struct thread *self, struct thread *const *ready, unsigned count) {
    bool may_switch = is_at_branch || !self || rng_one_in(&policy_rng, switch_odds);
    is_at_branch = false;
    return may_switch ? ready[rng_below(&policy_rng, count)] : self;
}

static void perform(struct thread *self) {
    if (taken == branch_count || !plan_branch_is_due(&branches[taken], self->key, self->steps))
        return;
    policy_rng.state = branches[taken++].count;
    is_at_branch = true;
    draw_pace();
}

const struct policy policy_branches = {
    .begin = begin, .pick = pick, .perform = perform, .is_blind = true};
