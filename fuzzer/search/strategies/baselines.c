// The strategies that learn nothing beyond the promoted sites: each is a policy of the runtime
// (runtime/schedule/policy/) with a new seed for every run.
#include "fuzzer/search/strategy.h"

static void propose_random(G_GNUC_UNUSED void *state, struct knowledge *knowledge,
                           struct proposal *proposal) {
    knowledge_begin_plan(knowledge, POLICY_RANDOM, proposal->plan);
    proposal->plan->depth <<= rng_below(&knowledge->rng, 4);
}

// Depth 3 is the papers' setting; half of the runs go deeper or shallower.
static void propose_pct(G_GNUC_UNUSED void *state, struct knowledge *knowledge,
                        struct proposal *proposal) {
    knowledge_begin_plan(knowledge, POLICY_PCT, proposal->plan);
    proposal->plan->depth = rng_one_in(&knowledge->rng, 2) ? 3 : 1 + rng_below(&knowledge->rng, 7);
}

static void propose_pos(G_GNUC_UNUSED void *state, struct knowledge *knowledge,
                        struct proposal *proposal) {
    knowledge_begin_plan(knowledge, POLICY_POS, proposal->plan);
}

const struct strategy strategy_random = {
    .name = "random", .is_slow_to_pay = true, .share = 0.5, .propose = propose_random};
const struct strategy strategy_pct = {
    .name = "pct", .is_slow_to_pay = true, .share = 0.5, .propose = propose_pct};
const struct strategy strategy_pos = {.name = "pos", .share = 1, .propose = propose_pos};
