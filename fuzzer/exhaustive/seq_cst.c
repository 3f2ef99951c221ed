#include "fuzzer/exhaustive/seq_cst.h"

// Of one atomic, in keys: the first access after a fence, and the last access and store before it.
struct reach {
    unsigned first_after, last_before, last_store_before;
};

struct member {
    int index;
    const struct event *event;
    unsigned key;
    struct reach *reaches;                  // Of a fence, by object; else NULL.
    int next_elsewhere, previous_elsewhere; // Its thread's nearest events on another object.
};

// A store comes before its readers, and those before the next store.
static unsigned key_of(const struct graph *graph, const struct event *event) {
    return 2 * graph_position(graph, event) + !event->writes;
}

static struct reach *measure_fence(const struct graph *graph, int fence) {
    struct reach *reaches = g_new0(struct reach, graph->objects->len);
    for (guint i = 0; i < graph->objects->len; i++)
        reaches[i].first_after = UINT_MAX;
    for (int i = 0; i < graph_count(graph); i++) {
        const struct event *event = graph_event(graph, i);
        if (!move_is_atomic(&event->move))
            continue;
        struct reach *reach = &reaches[event->move.object];
        unsigned key = key_of(graph, event);
        if (graph_is_within(graph, fence, &event->known))
            reach->first_after = MIN(reach->first_after, key);
        if (!graph_is_within(graph, i, &graph_event(graph, fence)->known))
            continue;
        reach->last_before = MAX(reach->last_before, key);
        reach->last_store_before = MAX(reach->last_store_before, event->writes ? key : 0);
    }
    return reaches;
}

static struct member measure(const struct graph *graph, int index) {
    const struct event *event = graph_event(graph, index);
    struct member member = {.index = index, .event = event, .next_elsewhere = index + 1};
    if (!move_is_atomic(&event->move)) {
        member.reaches = measure_fence(graph, index);
        return member;
    }
    member.key = key_of(graph, event);
    int *before = &member.previous_elsewhere, *after = &member.next_elsewhere;
    for (*before = event->previous;
         *before != NO_EVENT && graph_event(graph, *before)->move.object == event->move.object;)
        *before = graph_event(graph, *before)->previous;
    while (*after < graph_count(graph) &&
           (graph_event(graph, *after)->move.thread != event->move.thread ||
            graph_event(graph, *after)->move.object == event->move.object))
        ++*after;
    return member;
}

static bool is_before_by_sync(const struct graph *graph, const struct member *one,
                              const struct member *other) {
    const struct move *first = &one->event->move, *second = &other->event->move;
    if (!graph_is_within(graph, one->index, &other->event->known))
        return false;
    if (one->reaches || other->reaches || first->thread == second->thread ||
        first->object == second->object)
        return true;
    return one->next_elsewhere < graph_count(graph) && other->previous_elsewhere != NO_EVENT &&
           graph_is_within(graph, one->next_elsewhere,
                           &graph_event(graph, other->previous_elsewhere)->known);
}

static bool is_before_by_coherence(const struct graph *graph, const struct member *one,
                                   const struct member *other) {
    unsigned first = one->event->move.object, second = other->event->move.object;
    if (!one->reaches && !other->reaches)
        return first == second && other->event->writes && one->key < other->key;
    if (!other->reaches)
        return other->event->writes && one->reaches[second].first_after < other->key;
    if (!one->reaches)
        return one->key < other->reaches[first].last_store_before;
    for (guint i = 0; i < graph->objects->len; i++)
        if (one->reaches[i].first_after < other->reaches[i].last_before)
            return true;
    return false;
}

static void clear_member(void *member) { g_free(((struct member *)member)->reaches); }

static GArray *list_members(const struct graph *graph) {
    GArray *members = g_array_new(false, false, sizeof(struct member));
    g_array_set_clear_func(members, clear_member);
    for (int i = 0; i < graph_count(graph); i++) {
        if (!(graph_event(graph, i)->order & ABI_SEQUENTIAL))
            continue;
        struct member member = measure(graph, i);
        g_array_append_val(members, member);
    }
    return members;
}

static void relate(const struct graph *graph, const GArray *members, bool by_event,
                   const struct relation *relation) {
    for (guint i = 0; i < members->len; i++) {
        const struct member *one = &g_array_index(members, struct member, i);
        for (guint j = 0; j < members->len; j++) {
            const struct member *other = &g_array_index(members, struct member, j);
            if (i != j &&
                (is_before_by_sync(graph, one, other) || is_before_by_coherence(graph, one, other)))
                *relation_edge(relation, by_event ? (unsigned)one->index : i,
                               by_event ? (unsigned)other->index : j) = true;
        }
    }
}

bool seq_cst_is_acyclic(const struct graph *graph) {
    g_autoptr(GArray) members = list_members(graph);
    struct relation relation = relation_new(members->len);
    relate(graph, members, false, &relation);
    bool is_acyclic = relation_sort(&relation, NULL);
    relation_clear(&relation);
    return is_acyclic;
}

void seq_cst_add(const struct graph *graph, const struct relation *relation) {
    g_autoptr(GArray) members = list_members(graph);
    relate(graph, members, true, relation);
}
