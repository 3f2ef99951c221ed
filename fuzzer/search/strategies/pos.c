// POS (Yuan et al., CAV 2018): random priorities for operations, drawn again after a conflict.
#include "fuzzer/search/strategies/strategy.h"

static void propose(G_GNUC_UNUSED void *state, struct knowledge *knowledge,
                    struct proposal *proposal) {
    knowledge_begin_plan(knowledge, POLICY_POS, proposal->plan);
}

const struct strategy strategy_pos = {.propose = propose};
