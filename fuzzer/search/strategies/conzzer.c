// CONZZER (Jiang et al., NDSS 2022). Algorithm 1 proposes the call pairs next to covered ones, and
// Algorithm 2 arms a number of them as breakpoints, doubling it while none is covered.
//
// Unlike the paper, it drops proposals that thread creation or a common lock rules out, and tries
// first those whose functions touch shared memory.
#include "common/format/plan_codec.h"
#include "fuzzer/search/strategies/strategy.h"

enum {
    // These bound memory.
    MOST_NEIGHBOURS = 6,
    MOST_CONTEXTS = 1 << 19,
    MOST_WAITING = 1 << 16, // Covered pairs to mutate, and possible pairs to try.
    MOST_PROPOSED = 1 << 20,
    MUTATIONS_PER_PLAN = 256, // Bounds the time for one plan, yet proposes more than it can arm.
    // Each hold slows a run and may keep a thread from the new pairs, so only the latest are kept.
    INHERITED_BREAKPOINTS = 4,
    MOST_SELECTED = PLAN_MAX_BREAKPOINTS / 2, // The last doubling that leaves room for those.
    MOST_FAILURES = 3, // A pair may fail because of the others that were armed with it.
    MOST_STEPS = 4,    // Of each thread after a meeting: few, so that the two bodies overlap.
    PATIENCE = 2,      // The first hold may come before the partner exists.
    // The paper leaves the rest of the schedule to the kernel, which seldom preempts. So the walk
    // switches up to 32 times as seldom as a plan's usual rate.
    WALK_RATES = 6,
};

struct context {
    uint64_t neighbours[MOST_NEIGHBOURS]; // Entered just before or after it in some thread.
    unsigned neighbour_count;
    uint64_t thread; // The only one that has entered it, or 0.
    uint64_t locks;  // Held at every entry.
    bool was_concurrent;
};

struct possible_pair {
    uint64_t one, other;
    unsigned failures;
};

struct conzzer {
    struct key_map contexts;
    GArray *covered;     // Of struct trace_pair, not mutated yet.
    GArray *possible[2]; // Of struct possible_pair; the second touch shared memory.
    struct key_set proposed;
    GArray *trying;
    GArray *realised; // Proposals that were covered.
    unsigned select_count;
};

static void *create(void) {
    struct conzzer *conzzer = g_new0(struct conzzer, 1);
    conzzer->covered = g_array_new(false, false, sizeof(struct trace_pair));
    for (unsigned i = 0; i < 2; i++)
        conzzer->possible[i] = g_array_new(false, false, sizeof(struct possible_pair));
    conzzer->trying = g_array_new(false, false, sizeof(struct possible_pair));
    conzzer->realised = g_array_new(false, false, sizeof(struct possible_pair));
    conzzer->select_count = 1;
    return conzzer;
}

static void destroy(void *state) {
    struct conzzer *conzzer = state;
    key_map_clear_full(&conzzer->contexts, g_free);
    g_array_unref(conzzer->covered);
    g_array_unref(conzzer->possible[0]);
    g_array_unref(conzzer->possible[1]);
    key_set_clear(&conzzer->proposed);
    g_array_unref(conzzer->trying);
    g_array_unref(conzzer->realised);
    g_free(conzzer);
}

static void add_neighbour(struct context *context, uint64_t neighbour) {
    for (unsigned i = 0; context && i < context->neighbour_count; i++)
        if (context->neighbours[i] == neighbour)
            return;
    if (context && neighbour && context->neighbour_count < MOST_NEIGHBOURS)
        context->neighbours[context->neighbour_count++] = neighbour;
}

static void learn_context(struct conzzer *conzzer, const struct trace_context *entry) {
    struct context *context = key_map_get(&conzzer->contexts, entry->context).pointer;
    if (!context &&
        limit_is_reached(LIMIT_SEARCH_TABLES, conzzer->contexts.set.count, MOST_CONTEXTS))
        return;
    if (!context) {
        context = g_new(struct context, 1);
        *context = (struct context){.thread = entry->thread, .locks = entry->locks};
        key_map_at(&conzzer->contexts, entry->context)->pointer = context;
    }
    if (context->thread != entry->thread)
        context->thread = 0;
    context->locks &= entry->locks;
    context->was_concurrent |= !entry->is_alone;
    add_neighbour(context, entry->previous);
    add_neighbour(context, entry->parent);
    add_neighbour(key_map_get(&conzzer->contexts, entry->previous).pointer, entry->context);
}

static bool can_meet(const struct context *one, const struct context *other) {
    return one && other && one->was_concurrent && other->was_concurrent &&
           !(one->locks & other->locks) && (!one->thread || one->thread != other->thread);
}

static void keep_possible(struct conzzer *conzzer, const struct knowledge *knowledge,
                          struct possible_pair pair) {
    bool touches_shared = key_set_has(&knowledge->sharing_contexts, pair.one) &&
                          key_set_has(&knowledge->sharing_contexts, pair.other);
    g_array_append_val(conzzer->possible[touches_shared], pair);
}

// Algorithm 1, for one side of one covered pair.
static void mutate(struct conzzer *conzzer, const struct knowledge *knowledge, uint64_t moved,
                   uint64_t kept) {
    const struct context *context = key_map_get(&conzzer->contexts, moved).pointer;
    const struct context *partner = key_map_get(&conzzer->contexts, kept).pointer;
    for (unsigned i = 0; context && i < context->neighbour_count; i++) {
        uint64_t adjacent = context->neighbours[i];
        uint64_t key = pair_key(adjacent, kept);
        if (knowledge_has_pair(knowledge, key) || !key_set_add(&conzzer->proposed, key))
            continue;
        if (can_meet(key_map_get(&conzzer->contexts, adjacent).pointer, partner) &&
            key % knowledge->options.workers == knowledge->options.worker)
            keep_possible(conzzer, knowledge, (struct possible_pair){adjacent, kept, 0});
    }
}

static unsigned possible_count(const struct conzzer *conzzer) {
    return conzzer->possible[0]->len + conzzer->possible[1]->len;
}

static void mutate_covered(struct conzzer *conzzer, struct knowledge *knowledge) {
    if (conzzer->proposed.count > MOST_PROPOSED)
        key_set_empty(&conzzer->proposed);
    for (unsigned done = 0; conzzer->covered->len && done < MUTATIONS_PER_PLAN &&
                            possible_count(conzzer) < MOST_WAITING;
         done++) {
        unsigned index = rng_below(&knowledge->rng, conzzer->covered->len);
        struct trace_pair pair = g_array_index(conzzer->covered, struct trace_pair, index);
        g_array_remove_index_fast(conzzer->covered, index);
        mutate(conzzer, knowledge, pair.entered, pair.standing);
        mutate(conzzer, knowledge, pair.standing, pair.entered);
    }
}

static bool is_realised(struct conzzer *conzzer, const struct knowledge *knowledge,
                        struct possible_pair pair) {
    bool is_covered = knowledge_has_pair(knowledge, pair_key(pair.one, pair.other));
    if (is_covered && !limit_is_reached(LIMIT_LEADS, conzzer->realised->len, MOST_WAITING))
        g_array_append_val(conzzer->realised, pair);
    return is_covered;
}

// Algorithm 2, from its fifth line on.
static void judge_try(struct conzzer *conzzer, const struct knowledge *knowledge) {
    bool has_covered = false;
    for (unsigned i = 0; i < conzzer->trying->len; i++) {
        struct possible_pair pair = g_array_index(conzzer->trying, struct possible_pair, i);
        if (is_realised(conzzer, knowledge, pair))
            has_covered = true;
        else if (++pair.failures < MOST_FAILURES)
            keep_possible(conzzer, knowledge, pair);
    }
    g_array_set_size(conzzer->trying, 0);
    if (!has_covered)
        conzzer->select_count *= 2;
    if (conzzer->select_count > MIN(possible_count(conzzer), (unsigned)MOST_SELECTED))
        conzzer->select_count = 1;
}

static void observe(void *state, struct knowledge *knowledge, struct observation *observation,
                    bool is_own) {
    struct conzzer *conzzer = state;
    // A run that reached no new pair has seldom entered a new context.
    for (unsigned i = 0; observation->new_pairs.count && i < observation->contexts.count; i++)
        learn_context(conzzer, observation->contexts.items[i]);
    for (unsigned i = 0; i < observation->new_pairs.count &&
                         !limit_is_reached(LIMIT_LEADS, conzzer->covered->len, MOST_WAITING);
         i++)
        g_array_append_vals(conzzer->covered, observation->new_pairs.items[i], 1);
    if (is_own && conzzer->trying->len)
        judge_try(conzzer, knowledge);
}

static bool select_pair(struct conzzer *conzzer, struct knowledge *knowledge,
                        struct possible_pair *pair) {
    while (possible_count(conzzer)) {
        GArray *from = conzzer->possible[conzzer->possible[1]->len > 0];
        unsigned index = rng_below(&knowledge->rng, from->len);
        *pair = g_array_index(from, struct possible_pair, index);
        g_array_remove_index_fast(from, index);
        if (!is_realised(conzzer, knowledge, *pair))
            return true;
    }
    return false;
}

static void arm(struct possible_pair pair, struct rng *rng, struct plan *plan) {
    bool is_swapped = rng_one_in(rng, 2);
    plan_add_breakpoint(
        plan, &(struct plan_breakpoint){.first.context = is_swapped ? pair.other : pair.one,
                                        .second.context = is_swapped ? pair.one : pair.other,
                                        .lead = (uint16_t)(1 + rng_below(rng, MOST_STEPS)),
                                        .follow = (uint16_t)(1 + rng_below(rng, MOST_STEPS)),
                                        .patience = PATIENCE});
}

static void propose(void *state, struct knowledge *knowledge, struct proposal *proposal) {
    struct conzzer *conzzer = state;
    struct rng *rng = &knowledge->rng;
    struct plan *plan = proposal->plan;
    mutate_covered(conzzer, knowledge);
    knowledge_begin_plan(knowledge, POLICY_RANDOM, plan);
    plan->depth <<= rng_below(rng, WALK_RATES);

    // What got the queue entry its coverage may be what leads on from there.
    const struct plan *parent = rng_one_in(rng, 2) ? proposal->parent : NULL;
    for (uint32_t i = 0;
         parent && i < MIN(parent->breakpoint_count, (uint32_t)INHERITED_BREAKPOINTS); i++)
        plan_add_breakpoint(plan, &parent->breakpoints[parent->breakpoint_count - 1 - i]);

    g_array_set_size(conzzer->trying, 0);
    struct possible_pair pair;
    while (conzzer->trying->len < conzzer->select_count && select_pair(conzzer, knowledge, &pair)) {
        g_array_append_val(conzzer->trying, pair);
        arm(pair, rng, plan);
    }
    // With nothing left to try, two functions meet again: their bodies can interleave in many ways.
    const GArray *realised = conzzer->realised;
    if (!conzzer->trying->len && realised->len)
        arm(g_array_index(realised, struct possible_pair, rng_below(rng, realised->len)), rng,
            plan);
}

const struct strategy strategy_conzzer = {
    .create = create, .destroy = destroy, .observe = observe, .propose = propose};
