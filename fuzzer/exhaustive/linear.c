#include "fuzzer/exhaustive/linear.h"

#include "fuzzer/exhaustive/relation.h"
#include "fuzzer/exhaustive/rules.h"
#include "fuzzer/exhaustive/seq_cst.h"

// What an order is to keep to, from the most.
enum demand { DEMAND_SC, DEMAND_X86, DEMAND_SEQ_CST, DEMAND_NOTHING };

static void relate(const struct relation *relation, int from, int to) {
    if (from != NO_EVENT && to != NO_EVENT && from != to)
        *relation_edge(relation, (unsigned)from, (unsigned)to) = true;
}

static void relate_in_thread(const struct graph *graph, const struct relation *relation, int index,
                             bool is_x86) {
    const struct event *event = graph_event(graph, index);
    enum x86_role role = is_x86 ? rules_x86_role(&event->move) : X86_FENCE;
    for (int at = event->previous; at != NO_EVENT && role != X86_NOTHING;
         at = graph_event(graph, at)->previous)
        if (role != X86_LOAD || rules_x86_role(&graph_event(graph, at)->move) != X86_STORE)
            relate(relation, at, index);
    relate(relation, event->move.cause - 1, index);
    for (int at = 0; (event->move.flags & MOVE_AFTER_ALL) && at < index; at++)
        relate(relation, at, index);
    if (event->reads && event->source != NO_EVENT &&
        (role != X86_LOAD || graph_event(graph, event->source)->move.thread != event->move.thread))
        relate(relation, event->source, index);
}

// Each access comes before the next store. A move that is glued brings the one before it along.
static void relate_on_object(const struct graph *graph, const struct relation *relation,
                             int index) {
    const struct event *event = graph_event(graph, index);
    const GArray *stores = graph_object(graph, event->move.object)->stores;
    unsigned position = graph_position(graph, event);
    int next = position < stores->len ? g_array_index(stores, int, position) : NO_EVENT;
    while (next != NO_EVENT && (graph_event(graph, next)->move.flags & MOVE_GLUED) &&
           graph_event(graph, next)->move.thread != event->move.thread)
        next = graph_event(graph, next)->previous;
    relate(relation, index, next);
}

static bool rank_events(const struct graph *graph, enum demand demand, unsigned *ranks) {
    struct relation relation = relation_new(graph->events->len);
    for (int i = 0; i < graph_count(graph); i++) {
        relate_in_thread(graph, &relation, i, demand == DEMAND_X86);
        if (demand <= DEMAND_X86 && graph_event(graph, i)->move.object)
            relate_on_object(graph, &relation, i);
    }
    if (demand == DEMAND_SEQ_CST)
        seq_cst_add(graph, &relation);
    bool is_ranked = relation_sort(&relation, ranks);
    relation_clear(&relation);
    return is_ranked;
}

struct listing {
    const struct graph *graph;
    GArray *cues;
    bool *is_placed;
    uint32_t placed;
    int last;
    // Threads are numbered as they are created, which may now be in another order.
    uint8_t numbers[MOST_MOVERS], created;
};

static bool is_placed(const struct listing *listing, int index) {
    return index == NO_EVENT || listing->is_placed[index];
}

static int choose_next(const struct listing *listing, const unsigned *ranks) {
    int best = NO_EVENT;
    for (int i = 0; i < graph_count(listing->graph); i++) {
        const struct event *event = graph_event(listing->graph, i);
        if (listing->is_placed[i] || !is_placed(listing, event->previous))
            continue;
        if (event->move.flags & MOVE_GLUED)
            return i;
        if (is_placed(listing, event->move.cause - 1) &&
            (!event->reads || is_placed(listing, event->source)) &&
            (best == NO_EVENT || ranks[i] < ranks[best]))
            best = i;
    }
    return best;
}

static void add_cue(const struct listing *listing, enum cue_kind kind, uint32_t argument) {
    struct cue cue = {listing->placed, kind, argument};
    g_array_append_val(listing->cues, cue);
}

static uint32_t age_now(const struct listing *listing, const struct event *event) {
    const GArray *stores = graph_object(listing->graph, event->move.object)->stores;
    uint32_t age = 0;
    for (guint i = graph_position(listing->graph, event); i < stores->len; i++)
        age += listing->is_placed[g_array_index(stores, int, i)];
    return age;
}

static void number_child(struct listing *listing, int creation) {
    unsigned child = 1;
    for (int i = 0; i < creation; i++)
        child += (graph_event(listing->graph, i)->move.flags & MOVE_CREATES) != 0;
    if (child < MOST_MOVERS)
        listing->numbers[child] = ++listing->created;
}

static void place(struct listing *listing, int index) {
    const struct event *event = graph_event(listing->graph, index);
    const struct move *move = &event->move;
    if (listing->last == NO_EVENT ||
        graph_event(listing->graph, listing->last)->move.thread != move->thread)
        add_cue(listing, CUE_RUN, listing->numbers[move->thread]);
    if (move_is_atomic(move) && age_now(listing, event))
        add_cue(listing, CUE_TAKE, age_now(listing, event));
    if (move->kind == MOVE_CALL && move->age)
        add_cue(listing, CUE_PICK, move->age);
    if (move->flags & MOVE_SPURIOUS)
        add_cue(listing, CUE_SPURIOUS, 0);
    if (move->flags & MOVE_CREATES)
        number_child(listing, index);
    listing->is_placed[index] = true;
    listing->placed++;
    listing->last = index;
}

void linear_script(const struct graph *graph, GArray *cues) {
    g_autofree unsigned *ranks = g_new0(unsigned, graph->events->len);
    if (!rank_events(graph, DEMAND_SC, ranks) &&
        !rank_events(graph, graph->model == MODEL_X86 ? DEMAND_X86 : DEMAND_SEQ_CST, ranks))
        rank_events(graph, DEMAND_NOTHING, ranks);
    g_autofree bool *marks = g_new0(bool, graph->events->len);
    struct listing listing = {.graph = graph, .cues = cues, .is_placed = marks, .last = NO_EVENT};
    for (unsigned i = 0; i < MOST_MOVERS; i++)
        listing.numbers[i] = (uint8_t)i;
    for (int next; (next = choose_next(&listing, ranks)) != NO_EVENT;)
        place(&listing, next);
    add_cue(&listing, CUE_RUN, MOST_MOVERS); // No thread: the rest is as usual.
}
