// PCT (Burckhardt et al., ASPLOS 2010): random priorities for threads, lowered at a few random
// steps.
#include "fuzzer/search/strategies/strategy.h"

// Depth 3 is the papers' setting. A bug's depth is not known, so half of the runs draw another.
enum { USUAL_DEPTH = 3, GREATEST_DEPTH = 7 };

static void propose(G_GNUC_UNUSED void *state, struct knowledge *knowledge,
                    struct proposal *proposal) {
    struct rng *rng = &knowledge->rng;
    knowledge_begin_plan(knowledge, POLICY_PCT, proposal->plan);
    proposal->plan->depth = rng_one_in(rng, 2) ? USUAL_DEPTH : 1 + rng_below(rng, GREATEST_DEPTH);
}

const struct strategy strategy_pct = {.propose = propose};
