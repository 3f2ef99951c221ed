// Random priorities for sites (runtime/choosers/policy/sites.c). Every other plan has the opposite
// priorities of the one before, so the two between them show both orders of most pairs.
#include "fuzzer/search/strategies/strategy.h"

struct sites {
    bool is_opposite_next;
    uint64_t seed;
};

static void *create(void) { return g_new0(struct sites, 1); }

static void propose(void *state, struct knowledge *knowledge, struct proposal *proposal) {
    struct sites *sites = state;
    struct plan *plan = proposal->plan;
    knowledge_begin_plan(knowledge, POLICY_SITES, plan);
    // Priorities that are never drawn again keep twins together for the whole run.
    if (rng_one_in(&knowledge->rng, 2))
        plan->depth = 0;
    if (sites->is_opposite_next) {
        plan->seed = sites->seed;
        plan->focus = UINT64_MAX;
    }
    *sites = (struct sites){.is_opposite_next = !sites->is_opposite_next, .seed = plan->seed};
}

const struct strategy strategy_sites = {.create = create, .destroy = g_free, .propose = propose};
