// RFF (Wolff et al., ASPLOS 2024). An abstract schedule is a set of constraints, each saying that a
// read does, or does not, read from a write; POS settles the rest. Schedules that show a new
// reads-from pair join the corpus, and those whose behaviour is rare get more mutations.
//
// A positive constraint is a breakpoint with the write first; a negative one has the read first.
#include "common/format/plan_codec.h"
#include "fuzzer/search/knowledge/conflicts.h"
#include "fuzzer/search/strategies/strategy.h"

enum {
    // These bound memory.
    MOST_ENTRIES = 2048,
    MOST_RELATIONS = 1 << 15,
    MOST_CONSTRAINTS = 8, // Too many holds obstruct each other.
    // The paper's M, as a power of two. It is low, since the mix leaves this strategy few runs.
    MOST_DOUBLINGS = 5,
};

struct entry {
    GBytes *run;
    uint64_t behaviour;    // Hashes the run's set of reads-from pairs.
    unsigned times_chosen; // Since it was last skipped.
};

struct rff {
    GArray *corpus;
    GArray *relations; // Of struct plan_breakpoint: the positive constraints that could be made.
    struct key_set known_relations;
    struct key_map frequencies; // Of the corpus's behaviours; no others are asked for.
    struct key_set pairs;       // Of the run at hand.
    unsigned current, energy;
};

static void *create(void) {
    struct rff *rff = g_new0(struct rff, 1);
    rff->corpus = g_array_new(false, false, sizeof(struct entry));
    rff->relations = g_array_new(false, false, sizeof(struct plan_breakpoint));
    return rff;
}

static struct entry *entry_at(const struct rff *rff, unsigned index) {
    return &g_array_index(rff->corpus, struct entry, index);
}

static void destroy(void *state) {
    struct rff *rff = state;
    for (unsigned i = 0; i < rff->corpus->len; i++)
        g_bytes_unref(entry_at(rff, i)->run);
    g_array_unref(rff->corpus);
    g_array_unref(rff->relations);
    key_set_clear(&rff->known_relations);
    key_map_clear(&rff->frequencies);
    key_set_clear(&rff->pairs);
    g_free(rff);
}

// As in the paper's tool, taking a lock both reads and writes it.
static void add_relation(void *state, const struct trace_event *write,
                         const struct trace_event *read) {
    struct rff *rff = state;
    uint64_t key = succession_key(event_action(write), event_action(read));
    if (write->operation == OP_READ || key_set_has(&rff->known_relations, key) ||
        limit_is_reached(LIMIT_LEADS, rff->relations->len, MOST_RELATIONS))
        return;
    key_set_add(&rff->known_relations, key);
    struct plan_breakpoint relation = {.first = spot_of_action(write),
                                       .second = spot_of_action(read),
                                       .lead = 1,
                                       .follow = 1,
                                       .patience = 1,
                                       .flags = BREAKPOINT_SAME_OBJECT};
    g_array_append_val(rff->relations, relation);
}

// The sum of the distinct pairs' hashes, so that neither their order nor repeats count.
static uint64_t behaviour_of(struct rff *rff, const struct observation *observation) {
    uint64_t behaviour = 0;
    key_set_empty(&rff->pairs);
    for (unsigned i = 0; i < observation->succession_count; i++) {
        struct succession each = observation->successions[i];
        if (each.before->operation != OP_READ && key_set_add(&rff->pairs, each.key))
            behaviour += each.key;
    }
    return behaviour;
}

static void observe(void *state, G_GNUC_UNUSED struct knowledge *knowledge,
                    struct observation *observation, G_GNUC_UNUSED bool is_own) {
    struct rff *rff = state;
    uint64_t behaviour = behaviour_of(rff, observation);
    bool is_known = key_set_has(&rff->frequencies.set, behaviour);
    if (is_known)
        key_map_at(&rff->frequencies, behaviour)->number++;
    if (!observation->new_successions && !observation->new_actions)
        return;
    conflicts_for_each(observation, add_relation, rff);
    if (observation->request->plan->breakpoint_count > MOST_CONSTRAINTS ||
        limit_is_reached(LIMIT_SEARCH_TABLES, rff->corpus->len, MOST_ENTRIES))
        return;
    g_array_append_val(rff->corpus, ((struct entry){observation_pack(observation), behaviour, 0}));
    if (!is_known)
        key_map_at(&rff->frequencies, behaviour)->number = 1;
}

static size_t frequency_of(const struct rff *rff, unsigned index) {
    return key_map_get(&rff->frequencies, entry_at(rff, index)->behaviour).number;
}

// The cut-off exponential power schedule: none for a schedule that is commoner than the mean.
static void choose_entry(struct rff *rff) {
    unsigned count = rff->corpus->len;
    g_assert(count > 0);
    size_t total = 0;
    for (unsigned i = 0; i < count; i++)
        total += frequency_of(rff, i);
    for (;;) {
        rff->current = (rff->current + 1) % count;
        if (frequency_of(rff, rff->current) * count <= total)
            break;
        entry_at(rff, rff->current)->times_chosen = 0;
    }
    struct entry *entry = entry_at(rff, rff->current);
    rff->energy = 1U << MIN(entry->times_chosen, (unsigned)MOST_DOUBLINGS);
    entry->times_chosen++;
}

static void negate(struct plan_breakpoint *constraint) {
    struct plan_spot first = constraint->first;
    constraint->first = constraint->second;
    constraint->second = first;
}

enum mutation { INSERT, SWAP, DELETE, NEGATE, MUTATION_COUNT };

static void mutate(const struct rff *rff, struct rng *rng, struct plan *plan) {
    struct plan_breakpoint fresh =
        g_array_index(rff->relations, struct plan_breakpoint, rng_below(rng, rff->relations->len));
    if (rng_one_in(rng, 2))
        negate(&fresh);
    struct plan_breakpoint *chosen = &plan->breakpoints[rng_below(rng, plan->breakpoint_count)];
    enum mutation mutation = plan->breakpoint_count ? rng_below(rng, MUTATION_COUNT) : INSERT;
    if (mutation == INSERT && plan->breakpoint_count < MOST_CONSTRAINTS)
        plan_add_breakpoint(plan, &fresh);
    else if (mutation == DELETE)
        *chosen = plan->breakpoints[--plan->breakpoint_count];
    else if (mutation == NEGATE)
        negate(chosen);
    else
        *chosen = fresh;
}

static void propose(void *state, struct knowledge *knowledge, struct proposal *proposal) {
    struct rff *rff = state;
    struct plan *plan = proposal->plan;
    if (!rff->corpus->len || !rff->relations->len) {
        knowledge_begin_plan(knowledge, POLICY_POS, plan);
        return;
    }
    if (!rff->energy)
        choose_entry(rff);
    rff->energy--;
    proposal_resume(proposal, entry_at(rff, rff->current)->run);
    struct plan_breakpoint constraints[MOST_CONSTRAINTS];
    uint32_t count = plan->breakpoint_count;
    memcpy(constraints, plan->breakpoints, count * sizeof *constraints);
    knowledge_begin_plan(knowledge, POLICY_POS, plan);
    for (uint32_t i = 0; i < count; i++)
        plan_add_breakpoint(plan, &constraints[i]);
    mutate(rff, &knowledge->rng, plan);
}

const struct strategy strategy_rff = {
    .create = create, .destroy = destroy, .observe = observe, .propose = propose};
