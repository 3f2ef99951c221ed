#include "fuzzer/search/knowledge/conflicts.h"

enum {
    // These bound the time for one run: pairs grow with the square of an object's events.
    MOST_EVENTS_PER_OBJECT = 48,
    MOST_PAIRS = 1 << 16,
    THREADS_PER_ACTION = 2, // Enough to show that an action conflicts with itself.
};

static const struct trace_event *event_at(const struct observation *observation, unsigned index) {
    return observation->events.items[index];
}

static bool is_outside_life(const struct observation *observation, unsigned index,
                            uint64_t thread) {
    const struct thread_life *life = observation_thread(observation, thread);
    uint64_t actor = event_at(observation, index)->thread;
    return life && ((actor == life->parent && index < life->born_at) ||
                    (actor == life->joiner && index >= life->joined_at));
}

// Keeps the first event of each action by each of its first two threads.
static void add_if_distinct(const struct observation *observation, GArray *indexes,
                            unsigned index) {
    const struct trace_event *event = event_at(observation, index);
    unsigned twins = 0;
    for (unsigned i = 0; i < indexes->len; i++) {
        const struct trace_event *kept = event_at(observation, g_array_index(indexes, unsigned, i));
        if (event_action(kept) == event_action(event) &&
            (kept->thread == event->thread || ++twins == THREADS_PER_ACTION))
            return;
    }
    if (!limit_is_reached(LIMIT_LEADS, indexes->len, MOST_EVENTS_PER_OBJECT))
        g_array_append_val(indexes, index);
}

void conflicts_for_each(const struct observation *observation, conflict_visitor *visit,
                        void *context) {
    g_auto(KeyMap) by_object = {0};
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (unsigned index = 0; index < observation->events.count; index++) {
        const struct trace_event *event = event_at(observation, index);
        if (!operations_conflict(event->operation, OP_WRITE))
            continue;
        GArray *indexes = key_map_get(&by_object, event->object).pointer;
        if (!indexes) {
            indexes = g_array_new(false, false, sizeof(unsigned));
            key_map_at(&by_object, event->object)->pointer = indexes;
            g_ptr_array_add(groups, indexes);
        }
        add_if_distinct(observation, indexes, index);
    }

    unsigned pairs = 0;
    for (unsigned group = 0;
         group < groups->len && !limit_is_reached(LIMIT_LEADS, pairs, MOST_PAIRS); group++) {
        const GArray *indexes = groups->pdata[group];
        for (unsigned both = 0; both < indexes->len * indexes->len; both++) {
            unsigned first = g_array_index(indexes, unsigned, both / indexes->len);
            unsigned second = g_array_index(indexes, unsigned, both % indexes->len);
            const struct trace_event *one = event_at(observation, first);
            const struct trace_event *other = event_at(observation, second);
            if (one->thread == other->thread ||
                !operations_conflict(one->operation, other->operation) ||
                is_outside_life(observation, first, other->thread) ||
                is_outside_life(observation, second, one->thread))
                continue;
            pairs++;
            visit(context, one, other);
        }
    }
}
