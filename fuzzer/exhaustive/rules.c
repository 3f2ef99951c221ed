#include "fuzzer/exhaustive/rules.h"

#include "fuzzer/exhaustive/seq_cst.h"

enum x86_role rules_x86_role(const struct move *move) {
    if (move->kind == MOVE_LOAD)
        return X86_LOAD;
    if (move->order & ABI_SEQUENTIAL)
        return X86_FENCE;
    return move->kind == MOVE_STORE   ? X86_STORE
           : move->kind == MOVE_FENCE ? X86_NOTHING
                                      : X86_FENCE;
}

// The position of the newest store that the move's thread is bound to know of.
static unsigned floor_by_coherence(const struct graph *graph, const struct move *move) {
    int previous = graph->last[move->thread];
    unsigned floor = 0;
    for (int at = graph_object(graph, move->object)->last_access;
         at != NO_EVENT && previous != NO_EVENT; at = graph_event(graph, at)->previous_on_object)
        if (graph_is_within(graph, at, &graph_event(graph, previous)->known))
            floor = MAX(floor, graph_position(graph, graph_event(graph, at)));
    return floor;
}

// The events that come before some move in every global order: all of each thread's below a count,
// or all but its plain stores; and on each object, all that come before the store at a position.
struct ancestry {
    const struct graph *graph;
    bool is_x86;
    int all[MOST_MOVERS], but_stores[MOST_MOVERS];
    unsigned *positions;
    bool *is_named, *is_done;
};

static enum x86_role role_of(const struct ancestry *ancestry, const struct move *move) {
    return ancestry->is_x86 ? rules_x86_role(move) : X86_FENCE;
}

static void add_thread_before(struct ancestry *ancestry, const struct move *move, int index) {
    int *counts = role_of(ancestry, move) == X86_LOAD ? ancestry->but_stores : ancestry->all;
    counts[move->thread] = MAX(counts[move->thread], index);
    if (move->cause)
        ancestry->is_named[move->cause - 1] = true;
    for (unsigned i = 0; (move->flags & MOVE_AFTER_ALL) && i < MOST_MOVERS; i++)
        ancestry->all[i] = MAX(ancestry->all[i], index);
}

static bool is_ancestor(const struct ancestry *ancestry, int index) {
    const struct event *event = graph_event(ancestry->graph, index);
    const struct move *move = &event->move;
    enum x86_role role = role_of(ancestry, move);
    if (role == X86_NOTHING)
        return false;
    return ancestry->is_named[index] || index < ancestry->all[move->thread] ||
           (role != X86_STORE && index < ancestry->but_stores[move->thread]) ||
           (move->object &&
            graph_position(ancestry->graph, event) < ancestry->positions[move->object]);
}

// Returns true if events that are later in the list may have become ancestors.
static bool add_ancestor(struct ancestry *ancestry, int index) {
    const struct event *event = graph_event(ancestry->graph, index);
    ancestry->is_done[index] = true;
    add_thread_before(ancestry, &event->move, index);
    if (event->reads && event->source != NO_EVENT &&
        (role_of(ancestry, &event->move) != X86_LOAD ||
         graph_event(ancestry->graph, event->source)->move.thread != event->move.thread))
        ancestry->is_named[event->source] = true;
    unsigned *position = &ancestry->positions[event->move.object];
    if (!event->writes || event->position <= *position)
        return false;
    *position = event->position;
    return graph_object(ancestry->graph, event->move.object)->last_access > index;
}

// To pass over a store that comes before it anyway would close a cycle.
static unsigned floor_by_global_order(const struct graph *graph, const struct move *move) {
    int count = graph_count(graph);
    g_autofree unsigned *positions = g_new0(unsigned, graph->objects->len);
    g_autofree bool *marks = g_new0(bool, 2 * (size_t)count);
    struct ancestry ancestry = {.graph = graph,
                                .is_x86 = graph->model == MODEL_X86,
                                .positions = positions,
                                .is_named = marks,
                                .is_done = marks + count};
    add_thread_before(&ancestry, move, count);
    for (bool may_grow = true; may_grow;) {
        may_grow = false;
        for (int i = count; i-- > 0;)
            if (!ancestry.is_done[i] && is_ancestor(&ancestry, i))
                may_grow |= add_ancestor(&ancestry, i);
    }
    return positions[move->object];
}

struct strength {
    unsigned sequential; // Operations and fences.
    bool has_weak;
};

static void weigh(struct strength *strength, const struct move *move, unsigned order) {
    strength->sequential += (order & ABI_SEQUENTIAL) != 0;
    strength->has_weak |= move_is_atomic(move) && !(order & ABI_SEQUENTIAL);
}

static struct strength weigh_all(const struct graph *graph, const struct move *move) {
    struct strength strength = {0};
    for (int i = 0; i < graph_count(graph); i++)
        weigh(&strength, &graph_event(graph, i)->move, graph_event(graph, i)->order);
    weigh(&strength, move, move->order);
    strength.has_weak |= move->kind == MOVE_COMPARE && !(move->failure_order & ABI_SEQUENTIAL);
    return strength;
}

static bool keeps_seq_cst_order(struct graph *graph, const struct move *move) {
    graph_push(graph, move);
    bool is_kept = seq_cst_is_acyclic(graph);
    graph_pop(graph);
    return is_kept;
}

void rules_list_ages(struct graph *graph, const struct move *move, GArray *ages) {
    struct object *object = graph_object(graph, move->object);
    unsigned count = object->stores->len;
    unsigned oldest = MIN(count - floor_by_coherence(graph, move), MAX(move->options, 1U) - 1);
    struct strength strength = {0};
    if (oldest && graph->model == MODEL_C11)
        strength = weigh_all(graph, move);
    if (oldest && !strength.has_weak)
        oldest = MIN(oldest, count - floor_by_global_order(graph, move));
    for (unsigned age = 0; age <= oldest; age++) {
        struct move trial = *move;
        trial.age = (uint16_t)age;
        trial.flags &= (uint16_t)~MOVE_SPURIOUS;
        trial.seen = *graph_value(graph, object, object_store(object, age));
        bool splits_update = age && move_changes_object(&trial) &&
                             graph_event(graph, object_store(object, age - 1U))->reads;
        if (!splits_update && (!age || !strength.has_weak || strength.sequential < 2 ||
                               keeps_seq_cst_order(graph, &trial)))
            g_array_append_val(ages, trial.age);
    }
}
