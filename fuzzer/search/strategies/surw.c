// SURW (Zhao et al., ASPLOS 2025): samples the orders of the operations on one shared object
// uniformly. It needs each thread's count of them, which any earlier run provides.
#include "fuzzer/search/strategies/strategy.h"

enum {
    // Counts change as sites are promoted, which is mostly in the first runs. After this many, one
    // run in this many renews them, since that takes a pass over its events.
    PROFILE_ODDS = 16,
    WHOLE_PROGRAM_ODDS = 3, // A bug between two objects needs the orders of all operations.
};

struct key_point {
    uint64_t thread, object;
    unsigned weight;
};

struct surw {
    GArray *profile; // Of struct key_point, from one run.
    GArray *shared;  // Objects, once for each time that one passed between threads.
};

static void *create(void) {
    struct surw *surw = g_new0(struct surw, 1);
    surw->profile = g_array_new(false, false, sizeof(struct key_point));
    surw->shared = g_array_new(false, false, sizeof(uint64_t));
    return surw;
}

static void destroy(void *state) {
    struct surw *surw = state;
    g_array_unref(surw->profile);
    g_array_unref(surw->shared);
    g_free(surw);
}

static void observe(void *state, struct knowledge *knowledge, struct observation *observation,
                    G_GNUC_UNUSED bool is_own) {
    struct surw *surw = state;
    bool is_typical = !(observation->request->plan->flags & PLAN_PROMOTE_ALL);
    if (surw->shared->len && !(is_typical && (knowledge->runs < PROFILE_ODDS ||
                                              rng_one_in(&knowledge->rng, PROFILE_ODDS))))
        return;
    g_array_set_size(surw->profile, 0);
    g_array_set_size(surw->shared, 0);
    for (unsigned i = 0; i < observation->events.count; i++) {
        const struct trace_event *event = observation->events.items[i];
        struct key_point point = {event->thread, event->object, event_weight(event)};
        if (event_is_key_point(event))
            g_array_append_val(surw->profile, point);
    }
    for (unsigned i = 0; i < observation->succession_count; i++) {
        const struct trace_event *event = observation->successions[i].after;
        if (event_is_key_point(event))
            g_array_append_val(surw->shared, event->object);
    }
}

static void propose(void *state, struct knowledge *knowledge, struct proposal *proposal) {
    const struct surw *surw = state;
    struct plan *plan = proposal->plan;
    knowledge_begin_plan(knowledge, POLICY_SURW, plan);
    if (surw->shared->len && !rng_one_in(&knowledge->rng, WHOLE_PROGRAM_ODDS))
        plan->focus =
            g_array_index(surw->shared, uint64_t, rng_below(&knowledge->rng, surw->shared->len));
    for (unsigned i = 0; i < surw->profile->len; i++) {
        struct key_point point = g_array_index(surw->profile, struct key_point, i);
        if (plan->focus && point.object != plan->focus)
            continue;
        uint32_t index = 0;
        while (index < plan->share_count && plan->shares[index].thread != point.thread)
            index++;
        if (index == PLAN_MAX_SHARES)
            continue;
        if (index == plan->share_count)
            plan->shares[plan->share_count++] = (struct plan_share){.thread = point.thread};
        plan->shares[index].count += point.weight;
    }
}

const struct strategy strategy_surw = {
    .create = create, .destroy = destroy, .observe = observe, .propose = propose};
