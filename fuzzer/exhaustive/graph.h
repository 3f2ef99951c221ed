// fuzzer/exhaustive/graph.h: an execution, as its moves and what orders them.
#pragma once

#include <glib.h>

#include "common/format/abi.h"
#include "common/format/memory_model.h"
#include "common/format/moves.h"

enum { NO_EVENT = -1 }; // As a store, it is the value that an atomic had at first.

// For each thread, how many events there are up to its last one in some set.
struct frontier {
    uint16_t counts[MOST_MOVERS];
};

struct event {
    struct move move;
    bool reads, writes;
    uint8_t order;
    int previous, previous_on_object;
    int source;        // The store that it read, or came just after when it was made.
    unsigned position; // Of a store in the modification order, from 1.
    uint64_t value;
    // Each includes the event itself. `causes` follows program order and reads-from, and `known` is
    // C11's happens-before.
    struct frontier causes, known;
    struct frontier released, own_released; // The second without what updates pass on.
    struct frontier at_release_fence, before_acquire_fence;
};

struct object {
    GArray *stores; // Of int, in modification order.
    int last_access;
    uint64_t first_value;
};

struct graph {
    enum memory_model model;
    GArray *events, *objects;
    int last[MOST_MOVERS];
};

void graph_init(struct graph *graph, enum memory_model model);
void graph_clear(struct graph *graph);

static inline int graph_count(const struct graph *graph) { return (int)graph->events->len; }

static inline struct event *graph_event(const struct graph *graph, int index) {
    return &g_array_index(graph->events, struct event, index);
}

// Valid until one with a higher number is asked for.
struct object *graph_object(const struct graph *graph, unsigned number);

// The store that has `age` newer ones, and a store's value.
int object_store(const struct object *object, unsigned age);
uint64_t *graph_value(const struct graph *graph, struct object *object, int store);

// Of the store that the event makes, or else of the one that it read.
unsigned graph_position(const struct graph *graph, const struct event *event);

static inline bool graph_is_within(const struct graph *graph, int index,
                                   const struct frontier *frontier) {
    return index < frontier->counts[graph_event(graph, index)->move.thread];
}

// The `causes` that a move has before it reads anything.
struct frontier graph_causes_before(const struct graph *graph, const struct move *move);

// `move` must have an age and a cause that the graph has.
void graph_push(struct graph *graph, const struct move *move);
void graph_pop(struct graph *graph);
