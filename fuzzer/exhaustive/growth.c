// How a run adds nodes to the tree, and wishes to those above them.
#include "fuzzer/exhaustive/rules.h"
#include "fuzzer/exhaustive/tree.h"

struct growth {
    struct tree *tree;
    struct graph *graph;
    guint known, next; // The nodes that the run was to repeat, and the one that is due.
    int moves;         // So far.
    int last_long_wait;
    bool is_shared; // Every worker makes this run.
    bool must_split;
    GArray *ages;
    guint *nodes; // Of each move.
    struct wait {
        uint16_t object, writes; // The first is 0 for a thread that is not held back.
        int since;
    } waits[MOST_MOVERS];
};

static void wish(struct growth *growth, struct node *node) {
    if (!node->has_waited && node->wish != WISH_COMMON)
        node->wish = growth->is_shared ? WISH_COMMON : WISH_OWN;
}

// Whether the move `later` would have changed the object had `earlier` not been made. It is the
// graph's last event if it `is_made`.
static bool could_go_first(const struct graph *graph, int earlier, const struct move *later,
                           bool is_made) {
    const struct event *first = graph_event(graph, earlier);
    const struct event *last = graph_event(graph, graph_count(graph) - 1);
    if (is_made && last->writes && !graph_is_within(graph, earlier, &last->causes))
        return true;
    if (!first->writes || later->kind == MOVE_LOAD)
        return false;
    if (later->kind == MOVE_COMPARE)
        return later->expected == first->move.seen;
    return !((later->flags & MOVE_BLOCKS) && (first->move.flags & MOVE_ON_CLOSED));
}

static void raise_wishes(struct growth *growth, const struct move *move,
                         const struct frontier *causes, bool is_made) {
    const struct graph *graph = growth->graph;
    if (!move->object || move->kind == MOVE_LOAD)
        return;
    bool is_same_round = is_made && (move->flags & MOVE_JOINS_ROUND);
    for (int at = graph_object(graph, move->object)->last_access; at != NO_EVENT;
         at = graph_event(graph, at)->previous_on_object) {
        const struct event *earlier = graph_event(graph, at);
        struct node *node = tree_node(growth->tree, growth->nodes[at]);
        if (at + 1 < graph_count(graph))
            is_same_round &=
                (earlier->move.flags & (MOVE_JOINS_ROUND | MOVE_ENDS_ROUND)) == MOVE_JOINS_ROUND;
        if (is_same_round || !earlier->reads || earlier->move.thread == move->thread ||
            graph_is_within(graph, at, causes) || (node->held_back >> move->thread & 1) ||
            (at < growth->last_long_wait && !node->only_spins) ||
            !could_go_first(graph, at, move, is_made))
            continue;
        growth->must_split |= (earlier->move.flags & MOVE_GLUED) != 0;
        wish(growth, node);
    }
}

static void note_unmade(struct growth *growth, const struct move *move) {
    struct frontier causes = graph_causes_before(growth->graph, move);
    raise_wishes(growth, move, &causes, false);
}

// Makes the move of the node that is due.
static void make(struct growth *growth, const struct move *move) {
    int index = growth->moves++;
    growth->nodes[index] = growth->next++;
    growth->waits[move->thread] = (struct wait){0};
    if (move->flags & MOVE_AFTER_ALL)
        growth->last_long_wait = index;
    if (index < graph_count(growth->graph))
        return;
    struct frontier causes = graph_causes_before(growth->graph, move);
    graph_push(growth->graph, move);
    raise_wishes(growth, move, &causes, true);
}

static void hold_back(struct growth *growth) {
    const struct node *node = tree_node(growth->tree, growth->next++);
    growth->waits[node->thread] = (struct wait){node->object, node->writes, node->move};
}

static void pass_waits(struct growth *growth) {
    while (growth->next < growth->known && node_waits(tree_node(growth->tree, growth->next)))
        hold_back(growth);
}

static void add_option(const struct growth *growth, struct node *node, struct option option) {
    g_array_append_val(growth->tree->options, option);
    node->options_left++;
}

// Returns false if the store that the move did see is not among them.
static bool add_stores(struct growth *growth, struct node *node, const struct move *move) {
    struct object *object = graph_object(growth->graph, move->object);
    const struct wait *wait = &growth->waits[move->thread];
    bool is_possible = false;
    g_array_set_size(growth->ages, 0);
    rules_list_ages(growth->graph, move, growth->ages);
    for (guint i = growth->ages->len; i-- > 0;) {
        uint16_t age = g_array_index(growth->ages, uint16_t, i);
        int store = object_store(object, age);
        uint64_t value = *graph_value(growth->graph, object, store);
        if (wait->object && store < wait->since)
            continue;
        is_possible |= age == move->age;
        if (age != move->age && !((move->flags & MOVE_VOID) && value == move->seen))
            add_option(growth, node, (struct option){value, age, CUE_TAKE});
    }
    return is_possible;
}

// Returns false if the move is not possible.
static bool add_node(struct growth *growth, const struct move *move) {
    struct tree *tree = growth->tree;
    guint writes = graph_object(growth->graph, move->object)->stores->len;
    struct node node = {.point = move->point,
                        .current.kind = OPTION_USUAL,
                        .first_option = tree->options->len,
                        .move = (uint16_t)growth->moves,
                        .object = move->object,
                        .writes = (uint16_t)writes,
                        .thread = move->thread,
                        .first_run = tree->runs,
                        .current_run = tree->runs};
    if (tree->nodes->len)
        node.way = tree_way_below(tree, tree_node(tree, tree->nodes->len - 1));
    for (unsigned i = 0; i < MOST_MOVERS; i++) {
        const struct wait *wait = &growth->waits[i];
        if (wait->object == move->object && wait->writes == writes)
            node.held_back |= 1U << i;
    }
    bool is_possible =
        !move_is_atomic(move) || (move->flags & MOVE_GLUED) || add_stores(growth, &node, move);
    for (uint16_t i = 1; move->kind == MOVE_CALL && i < MIN(move->options, MOST_MOVERS); i++)
        add_option(growth, &node, (struct option){0, i, CUE_PICK});
    if (is_possible && (move->flags & MOVE_MAY_BE_SPURIOUS) && !node.way.has_spurious &&
        !tree_is_retried(tree, move->point))
        add_option(growth, &node, (struct option){0, 0, CUE_SPURIOUS});
    // Only the runs in which a move sees the newest store are sure to show all that could follow.
    if (move_is_atomic(move) && (move->age || !is_possible))
        wish(growth, &node);
    if (move->flags & MOVE_VOID) {
        node.current.kind = CUE_WAIT;
        node.has_waited = node.only_spins = true;
    }
    g_array_append_val(tree->nodes, node);
    return is_possible;
}

static bool is_sound(const struct growth *growth, const struct move *move) {
    return move->kind < MOVE_KIND_COUNT && move->thread < MOST_MOVERS &&
           move->cause <= growth->moves && growth->moves < MOST_MOVES &&
           move->object <= MOST_MOVES + MOST_MOVERS && !move->object == (move->kind > MOVE_CALL);
}

static enum tree_news take_move(struct growth *growth, const struct move *move) {
    pass_waits(growth);
    if (!is_sound(growth, move))
        return TREE_DIFFERS;
    if (move->flags & MOVE_PENDING) {
        note_unmade(growth, move);
        return TREE_FINE;
    }
    if (move_is_atomic(move) && growth->moves == graph_count(growth->graph)) {
        struct object *object = graph_object(growth->graph, move->object);
        if (move->age > object->stores->len)
            return TREE_DIFFERS;
        *graph_value(growth->graph, object, object_store(object, 0)) = move->newest;
    }
    if (growth->next < growth->known) {
        const struct node *node = tree_node(growth->tree, growth->next);
        if (node->thread != move->thread || node->point != move->point ||
            node->object != move->object || (move->flags & MOVE_VOID))
            return TREE_DIFFERS;
    } else if (!add_node(growth, move)) {
        return TREE_IMPOSSIBLE;
    }
    if (move->flags & MOVE_VOID) {
        note_unmade(growth, move);
        hold_back(growth);
    } else {
        make(growth, move);
    }
    return TREE_FINE;
}

// Any store with that value would have made the same turn.
static void drop_like_options(const struct tree *tree, struct node *node, uint64_t value) {
    struct option *options = &g_array_index(tree->options, struct option, node->first_option);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < node->options_left; i++)
        if (options[i].kind != CUE_TAKE || options[i].value != value)
            options[kept++] = options[i];
    node->options_left = kept;
}

// No run goes on from a void turn, so none would show a store that its thread could wait for.
static void note_void_turn(struct growth *growth, const struct trace_moves *ending) {
    bool is_last = true, saw_newest = true;
    for (int at = growth->graph->last[ending->thread]; at >= (int)ending->first_void;
         at = graph_event(growth->graph, at)->previous) {
        const struct event *event = graph_event(growth->graph, at);
        struct node *node = tree_node(growth->tree, growth->nodes[at]);
        if (!event->reads || (event->move.flags & (MOVE_ON_CLOSED | MOVE_GLUED)))
            continue;
        bool is_call = event->move.kind == MOVE_CALL;
        if (is_last && !is_call && event->previous < (int)ending->first_void)
            drop_like_options(growth->tree, node, event->move.seen);
        saw_newest &= is_call || !event->move.age;
        if (saw_newest && (is_last || is_call))
            wish(growth, node);
        if (saw_newest && !node->only_spins && !growth->is_shared && node->wish)
            node->wish = WISH_OWN; // The other workers would not let time pass there.
        node->only_spins |= saw_newest;
        is_last = false;
    }
}

// Whether the thread that failed spuriously came back to try again, and stored nothing meanwhile.
static bool tries_again(const struct move *moves, size_t count) {
    const struct move *failed = NULL;
    for (const struct move *move = moves; move < moves + count; move++) {
        if (!failed && (move->flags & MOVE_SPURIOUS))
            failed = move;
        else if (!failed || move->thread != failed->thread)
            continue;
        else if (move->point == failed->point &&
                 (move->kind == MOVE_COMPARE || (move->flags & MOVE_MAY_BE_SPURIOUS)))
            return true;
        else if (move_is_atomic(move) && move_changes_object(move))
            return false;
    }
    return false;
}

static enum tree_news grow(struct growth *growth, const struct trace_moves *ending,
                           const struct move *moves, size_t count) {
    for (size_t i = 0; i < count; i++) {
        enum tree_news news = take_move(growth, &moves[i]);
        if (news != TREE_FINE)
            return news;
    }
    pass_waits(growth);
    if (growth->next < growth->known || ending->thread >= MOST_MOVERS)
        return TREE_DIFFERS;
    if (ending->ending == MOVES_SPUN)
        note_void_turn(growth, ending);
    return growth->must_split ? TREE_MUST_SPLIT : TREE_FINE;
}

enum tree_news tree_observe(struct tree *tree, const struct trace_moves *ending,
                            const struct move *moves, size_t count) {
    guint known = tree->nodes->len;
    struct node last = known ? *tree_node(tree, known - 1) : (struct node){0};
    struct way way = tree_way_below(tree, &last);
    while (graph_count(&tree->graph) > last.move)
        graph_pop(&tree->graph);
    g_autofree guint *nodes = g_new(guint, count);
    g_autoptr(GArray) ages = g_array_new(false, false, sizeof(uint16_t));
    struct growth growth = {.tree = tree,
                            .graph = &tree->graph,
                            .known = known,
                            .is_shared = tree_is_shared(tree, &way),
                            .ages = ages,
                            .nodes = nodes};
    enum tree_news news = grow(&growth, ending, moves, count);
    if (known && last.current.kind == CUE_SPURIOUS && tries_again(moves, count)) {
        g_array_append_val(tree->retried, last.point);
        g_array_set_size(tree->nodes, known);
    }
    tree->runs++;
    tree->executions += news == TREE_FINE && ending->ending == MOVES_WHOLE && !way.has_spurious &&
                        tree_owns(tree, &way);
    return news;
}
