// A random walk, with a new seed for every run: the baseline that every other strategy has to beat.
// A harness gets a new scenario each time too.
#include "fuzzer/search/scenarios/scenarios.h"
#include "fuzzer/search/strategies/strategy.h"

static void propose(G_GNUC_UNUSED void *state, struct knowledge *knowledge,
                    struct proposal *proposal) {
    knowledge_begin_walk(knowledge, proposal->plan);
    if (knowledge->scenarios)
        proposal->input = scenarios_draw(knowledge->scenarios);
}

const struct strategy strategy_random = {.propose = propose};
