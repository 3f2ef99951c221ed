// A random walk that starts afresh, from another seed, at each of the plan's branches in turn. Two
// plans that begin with the same branches take the same schedule until they differ, so a search
// can go back to any step of an earlier run and try something else from there.
#include "runtime/choosers/policy/policy.h"

// Each branch switches up to eight times less often than the plan, as no one pace suits all bugs.
enum { WALK_PACES = 4 };

static struct {
    struct plan_share *branches;
    unsigned branch_count, taken;
    uint32_t switch_odds;
    bool is_at_branch;
} walk;

static void draw_pace(void) {
    walk.switch_odds = steering.depth << rng_below(&steering.rng, WALK_PACES);
}

static void begin(const struct plan *plan) {
    walk.branches = policy_shares(plan, &walk.branch_count);
    draw_pace();
}

static struct task *pick(struct task *self, struct task *const *ready, unsigned count) {
    bool may_switch = walk.is_at_branch || !self || rng_one_in(&steering.rng, walk.switch_odds);
    walk.is_at_branch = false;
    return may_switch ? ready[rng_below(&steering.rng, count)] : self;
}

static void perform(struct task *self) {
    if (walk.taken == walk.branch_count ||
        !plan_branch_is_due(&walk.branches[walk.taken], self->key, self->steps))
        return;
    steering.rng.state = walk.branches[walk.taken++].count;
    walk.is_at_branch = true;
    draw_pace();
}

const struct policy policy_branches = {
    .begin = begin, .pick = pick, .perform = perform, .is_blind = true};
