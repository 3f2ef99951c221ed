// KRACE (Xu et al., IEEE S&P 2020): random delays at memory accesses, guided by alias pairs. It
// stays with an input and a length of delay for as long as they keep covering new pairs. Its rule
// of checking only on new coverage is the whole search's.
//
// For a harness it then edits or merges the scenarios that added edges or pairs
// (scenarios/edits.h).
#include "fuzzer/search/scenarios/scenarios.h"
#include "fuzzer/search/strategies/strategy.h"

enum {
    // Delays are random, so one run with nothing new says little about an input and a length.
    PATIENCE = 5,
    FEWEST_STEPS = 4, // Leaves a choice of lengths before any run has been counted.
};

struct krace {
    GBytes *fruitful; // The last run that covered a new alias pair, packed.
    unsigned barren;  // Runs made from it since.
};

static void *create(void) { return g_new0(struct krace, 1); }

static void destroy(void *state) {
    struct krace *krace = state;
    g_clear_pointer(&krace->fruitful, g_bytes_unref);
    g_free(krace);
}

static void observe(void *state, G_GNUC_UNUSED struct knowledge *knowledge,
                    struct observation *observation, G_GNUC_UNUSED bool is_own) {
    struct krace *krace = state;
    if (!observation->new_aliases || observation->request->plan->policy != POLICY_DELAYS)
        return;
    g_clear_pointer(&krace->fruitful, g_bytes_unref);
    krace->fruitful = observation_pack(observation);
    krace->barren = 0;
}

static void propose(void *state, struct knowledge *knowledge, struct proposal *proposal) {
    struct krace *krace = state;
    struct plan *plan = proposal->plan;
    // Any power of two up to the length of a run, since a bug's window may be of any size.
    uint32_t length =
        2U << rng_below(&knowledge->rng, g_bit_storage((gulong)knowledge->steps + FEWEST_STEPS));
    if (krace->fruitful && krace->barren++ < PATIENCE) {
        proposal_resume(proposal, krace->fruitful);
        length = plan->length;
    } else if (knowledge->scenarios) {
        proposal->input = scenarios_mutate(knowledge->scenarios);
    }
    knowledge_begin_plan(knowledge, POLICY_DELAYS, plan);
    plan->length = length;
    if (knowledge->scenarios) // Only such a run sees alias pairs.
        plan->flags |= PLAN_CHECK;
}

const struct strategy strategy_krace = {
    .create = create, .destroy = destroy, .observe = observe, .propose = propose};
