// Searches the program's states instead of its schedules. A state is where every thread stands: the
// operation that it will perform next, and on which object, with identical threads counted as one.
// For each state it keeps the shortest way there that a run has shown, goes back to a state that
// it has seldom left, and walks on at random (runtime/choosers/policy/branches.c).
//
// A bug that takes many switches in a short stretch of code is then reached a switch at a time.
#include "common/format/hash.h"
#include "fuzzer/search/strategies/strategy.h"

enum {
    // These bound memory.
    MOST_STATES = 1 << 16,
    MOST_KEPT_BYTES = 64 << 20,
    MOST_NEW_IN_RUN = 128, // A long run could fill the table alone.
    FRESH_START_ODDS = 32, // A way keeps its first run's flags, so only a fresh start varies them.
    SCOUTING_ODDS = 4,     // Such a run yields no ways, so most fresh starts are not one.
    TRIES_PER_STATE = 8,   // A state has a way out for each ready thread, and a try takes any one.
    QUICK_RUNS = 512,      // The other strategies find nearly all of SCTBench's bugs in fewer.
    RIVALS = 4, // The least tried of this many random states is chosen, which needs no sorting.
};

// A state, as the start of a run that passed through it.
struct way {
    GBytes *run;
    uint64_t thread; // The state follows this thread's operation at `step`.
    uint32_t step;
    uint32_t branches; // Those of the run that had been taken before.
    uint32_t length;   // In events.
    uint32_t tries;
};

struct states {
    GArray *ways;
    struct key_map positions; // From a state to its index in `ways`, plus one.
    size_t kept_bytes;        // An upper bound.
    uint64_t tries;           // Of all ways.
    unsigned known_sites;     // When the ways were found.
    unsigned new_in_run;
    bool is_worthwhile; // The program is small, and the quick strategies have had their runs.
    bool has_overflowed;
};

static void *create(void) {
    struct states *states = g_new0(struct states, 1);
    states->ways = g_array_new(false, false, sizeof(struct way));
    return states;
}

static struct way *way_at(const struct states *states, size_t index) {
    return &g_array_index(states->ways, struct way, index);
}

static void forget(struct states *states) {
    for (unsigned i = 0; i < states->ways->len; i++)
        g_bytes_unref(way_at(states, i)->run);
    g_array_set_size(states->ways, 0);
    key_map_empty(&states->positions);
    states->kept_bytes = states->tries = 0;
}

static void destroy(void *state) {
    struct states *states = state;
    forget(states);
    g_array_unref(states->ways);
    key_map_clear(&states->positions);
    g_free(states);
}

// What a thread that is about to perform the event adds to the state.
static uint64_t stance_of(const struct observation *observation, const struct trace_event *event) {
    const struct thread_life *life = observation_thread(observation, event->thread);
    // The object of a start, a join or an exit is a thread, which would tell twins apart.
    bool names_thread = event->operation >= OP_CREATE && event->operation <= OP_EXIT;
    return hash_roll(hash_roll(event_action(event), life ? life->kind : 0),
                     names_thread ? 0 : event->object);
}

// The state after each event. Where a thread stood shows only in its next event, so this goes
// backwards.
static uint64_t *trace_states(const struct observation *observation) {
    uint64_t *after = g_new(uint64_t, observation->events.count);
    g_auto(KeyMap) stances = {0};
    uint64_t state = 0;
    for (unsigned i = observation->events.count; i-- > 0;) {
        const struct trace_event *event = observation->events.items[i];
        uint64_t stance = stance_of(observation, event);
        after[i] = state;
        union key_value *later = key_map_at(&stances, event->thread);
        state += stance - later->number;
        later->number = stance;
    }
    return after;
}

// Returns true if it kept the way, which is the first or the shortest to its state.
static bool keep(struct states *states, struct observation *observation, uint64_t state,
                 struct way way) {
    size_t position = key_map_get(&states->positions, state).number;
    struct way *known = position ? way_at(states, position - 1) : NULL;
    if (known ? known->length <= way.length : states->new_in_run == MOST_NEW_IN_RUN)
        return false;
    way.run = observation_pack(observation);
    if (known) {
        g_bytes_unref(known->run);
        way.tries = known->tries;
        *known = way;
        return true;
    }
    g_array_append_val(states->ways, way);
    key_map_at(&states->positions, state)->number = states->ways->len;
    states->new_in_run++;
    return true;
}

static void observe(void *state, struct knowledge *knowledge, struct observation *observation,
                    bool is_own) {
    struct states *states = state;
    const struct plan *plan = observation->request->plan;
    states->is_worthwhile = knowledge_is_small(knowledge) && knowledge->runs >= QUICK_RUNS;
    if (!is_own || (plan->flags & PLAN_PROMOTE_ALL))
        return;
    g_autofree uint64_t *after = trace_states(observation);
    uint32_t taken = 0;
    bool is_kept = false;
    states->new_in_run = 0;
    for (unsigned i = 0; i < observation->events.count && taken < PLAN_MAX_SHARES; i++) {
        const struct trace_event *event = observation->events.items[i];
        // Up to its last branch, the run repeats an earlier one.
        if (taken == plan->share_count)
            is_kept |= keep(
                states, observation, after[i],
                (struct way){
                    .thread = event->thread, .step = event->step, .branches = taken, .length = i});
        else
            taken += plan_branch_is_due(&plan->shares[taken], event->thread, event->step);
    }
    if (is_kept)
        states->kept_bytes += g_bytes_get_size(observation->packed);
}

static struct way *choose_way(const struct states *states, struct rng *rng) {
    struct way *chosen = way_at(states, rng_below(rng, states->ways->len));
    for (unsigned i = 1; i < RIVALS; i++) {
        struct way *rival = way_at(states, rng_below(rng, states->ways->len));
        if (rival->tries < chosen->tries)
            chosen = rival;
    }
    return chosen;
}

static void propose(void *state, struct knowledge *knowledge, struct proposal *proposal) {
    struct states *states = state;
    struct plan *plan = proposal->plan;
    // A way holds only with the scheduling points that its run had, so new ones need new ways.
    unsigned sites = knowledge->site_ranks.set.count;
    bool is_full = states->ways->len >= MOST_STATES || states->kept_bytes >= MOST_KEPT_BYTES;
    if (is_full || sites != states->known_sites)
        forget(states);
    states->has_overflowed |= is_full;
    limit_count(LIMIT_SEARCH_TABLES, is_full);
    states->known_sites = sites;

    if (!states->ways->len || rng_one_in(&knowledge->rng, FRESH_START_ODDS)) {
        knowledge_begin_plan(knowledge, POLICY_BRANCHES, plan);
        // A read that follows its thread's own write shows as shared only if a switch parts them.
        if (knowledge_is_small(knowledge) && rng_one_in(&knowledge->rng, SCOUTING_ODDS))
            plan->flags |= PLAN_PROMOTE_ALL;
        return;
    }
    struct way *way = choose_way(states, &knowledge->rng);
    way->tries++;
    states->tries++;
    proposal_resume(proposal, way->run);
    plan->share_count = way->branches;
    plan->shares[plan->share_count++] =
        plan_branch(way->thread, way->step, (uint32_t)rng_next(&knowledge->rng));
}

// Where the states are too many to list, untried ones are no better than any other random plan.
static double promise(const void *state) {
    const struct states *states = state;
    return states->is_worthwhile && !states->has_overflowed &&
           states->tries < (uint64_t)TRIES_PER_STATE * states->ways->len;
}

const struct strategy strategy_states = {.create = create,
                                         .destroy = destroy,
                                         .observe = observe,
                                         .propose = propose,
                                         .promise = promise};
