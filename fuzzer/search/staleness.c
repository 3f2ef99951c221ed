#include "fuzzer/search/staleness.h"

// One run in this many. Keeping stores takes a check run, which is dear unless it is one anyway.
enum { ODDS_WITH_CHOICES = 2, ODDS_WITHOUT_CHOICES = 6, ODDS_OF_EXTRA_CHECK = 16 };

void staleness_decorate(struct knowledge *knowledge, uint32_t seen, struct plan *plan) {
    plan->memory = 0;
    if (!(seen & HOLD_SAW_WEAK) || knowledge->options.model == MODEL_SC)
        return;
    bool has_choices = seen & HOLD_SAW_STALE;
    bool is_checked = (plan->flags & PLAN_CHECK) || knowledge_is_small(knowledge);
    if (!is_checked && !has_choices)
        return;
    if (!rng_one_in(&knowledge->rng, !is_checked   ? ODDS_OF_EXTRA_CHECK
                                     : has_choices ? ODDS_WITH_CHOICES
                                                   : ODDS_WITHOUT_CHOICES))
        return;
    plan->memory =
        memory_with_rarity(0, memory_draw_rarity(&knowledge->rng, (uint64_t)knowledge->steps));
}
