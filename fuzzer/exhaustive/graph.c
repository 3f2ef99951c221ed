#include "fuzzer/exhaustive/graph.h"

void graph_init(struct graph *graph, enum memory_model model) {
    *graph = (struct graph){.model = model,
                            .events = g_array_new(false, false, sizeof(struct event)),
                            .objects = g_array_new(false, false, sizeof(struct object))};
    for (unsigned i = 0; i < MOST_MOVERS; i++)
        graph->last[i] = NO_EVENT;
}

void graph_clear(struct graph *graph) {
    for (guint i = 0; i < graph->objects->len; i++)
        g_array_unref(graph_object(graph, i)->stores);
    g_array_unref(graph->objects);
    g_array_unref(graph->events);
}

struct object *graph_object(const struct graph *graph, unsigned number) {
    while (graph->objects->len <= number) {
        struct object object = {g_array_new(false, false, sizeof(int)), NO_EVENT, 0};
        g_array_append_val(graph->objects, object);
    }
    return &g_array_index(graph->objects, struct object, number);
}

int object_store(const struct object *object, unsigned age) {
    guint count = object->stores->len;
    return age < count ? g_array_index(object->stores, int, count - 1 - age) : NO_EVENT;
}

uint64_t *graph_value(const struct graph *graph, struct object *object, int store) {
    return store == NO_EVENT ? &object->first_value : &graph_event(graph, store)->value;
}

unsigned graph_position(const struct graph *graph, const struct event *event) {
    if (event->writes)
        return event->position;
    return event->source == NO_EVENT ? 0 : graph_event(graph, event->source)->position;
}

static void join(struct frontier *into, const struct frontier *from) {
    for (unsigned i = 0; i < MOST_MOVERS; i++)
        into->counts[i] = MAX(into->counts[i], from->counts[i]);
}

struct frontier graph_causes_before(const struct graph *graph, const struct move *move) {
    struct frontier causes = {0};
    if (graph->last[move->thread] != NO_EVENT)
        causes = graph_event(graph, graph->last[move->thread])->causes;
    if (move->cause)
        join(&causes, &graph_event(graph, move->cause - 1)->causes);
    return causes;
}

static void renumber(const struct graph *graph, const struct object *object, unsigned first) {
    for (guint i = first; i < object->stores->len; i++)
        graph_event(graph, g_array_index(object->stores, int, i))->position = i + 1;
}

static void read_source(const struct graph *graph, struct event *event) {
    const struct event *source = graph_event(graph, event->source);
    join(&event->causes, &source->causes);
    join(event->order & ABI_ACQUIRE ? &event->known : &event->before_acquire_fence,
         &source->released);
}

static void add_store(const struct graph *graph, struct object *object, int index, unsigned age) {
    struct event *event = graph_event(graph, index);
    event->own_released = event->order & ABI_RELEASE ? event->known : event->at_release_fence;
    for (int at = event->previous_on_object; at != NO_EVENT;) {
        const struct event *earlier = graph_event(graph, at);
        if (earlier->writes && earlier->move.thread == event->move.thread) {
            join(&event->own_released, &earlier->own_released);
            break;
        }
        at = earlier->previous_on_object;
    }
    event->released = event->own_released;
    if (event->reads && event->source != NO_EVENT)
        join(&event->released, &graph_event(graph, event->source)->released);
    unsigned place = object->stores->len - age;
    g_array_insert_val(object->stores, place, index);
    renumber(graph, object, place);
}

static void access_object(const struct graph *graph, int index) {
    struct event *event = graph_event(graph, index);
    struct object *object = graph_object(graph, event->move.object);
    unsigned age = move_is_atomic(&event->move) ? event->move.age : 0;
    event->previous_on_object = object->last_access;
    object->last_access = index;
    event->source = object_store(object, age);
    if (event->reads && event->source != NO_EVENT)
        read_source(graph, event);
    if (event->writes)
        add_store(graph, object, index, age);
}

static void pass_fence(struct event *event) {
    if (event->order & ABI_ACQUIRE)
        join(&event->known, &event->before_acquire_fence);
    if (event->order & ABI_RELEASE)
        event->at_release_fence = event->known;
}

void graph_push(struct graph *graph, const struct move *move) {
    int index = graph_count(graph), previous = graph->last[move->thread];
    g_array_set_size(graph->events, graph->events->len + 1);
    struct event *event = graph_event(graph, index);
    *event = previous == NO_EVENT ? (struct event){0} : *graph_event(graph, previous);
    event->move = *move;
    event->reads = move->object && move->kind != MOVE_STORE;
    event->writes = move_changes_object(move);
    event->order = move->kind == MOVE_COMPARE && !event->writes ? move->failure_order : move->order;
    event->previous = previous;
    event->previous_on_object = event->source = NO_EVENT;
    event->value = move->written;
    event->causes = graph_causes_before(graph, move);
    if (move->cause)
        join(&event->known, &graph_event(graph, move->cause - 1)->known);
    for (unsigned i = 0; (move->flags & MOVE_AFTER_ALL) && i < MOST_MOVERS; i++)
        event->known.counts[i] = (uint16_t)index;
    event->causes.counts[move->thread] = event->known.counts[move->thread] = (uint16_t)(index + 1);
    graph->last[move->thread] = index;
    if (move->object)
        access_object(graph, index);
    if (move->kind == MOVE_FENCE || (move->kind == MOVE_CALL && (move->order & ABI_SEQUENTIAL)))
        pass_fence(event);
}

void graph_pop(struct graph *graph) {
    const struct event *event = graph_event(graph, graph_count(graph) - 1);
    graph->last[event->move.thread] = event->previous;
    struct object *object = graph_object(graph, event->move.object);
    if (event->move.object)
        object->last_access = event->previous_on_object;
    if (event->writes) {
        g_array_remove_index(object->stores, event->position - 1);
        renumber(graph, object, event->position - 1);
    }
    g_array_set_size(graph->events, graph->events->len - 1);
}
