// A random walk, with a new seed for every run: the baseline that every other strategy has to beat.
#include "fuzzer/search/strategies/strategy.h"

static void propose(G_GNUC_UNUSED void *state, struct knowledge *knowledge,
                    struct proposal *proposal) {
    knowledge_begin_walk(knowledge, proposal->plan);
}

const struct strategy strategy_random = {.propose = propose};
