#include "fuzzer/exhaustive/tree.h"

#include "common/format/hash.h"

// Every worker makes the runs with up to this many departures, and one of them those below each.
// That gives some hundreds of shares, or for many workers some thousands.
enum { FEW_SHARED_DEPARTURES = 2, MANY_SHARED_DEPARTURES = 3, FEW_PARTS = 16 };

void tree_init(struct tree *tree, enum memory_model model, unsigned part, unsigned parts) {
    *tree = (struct tree){.nodes = g_array_new(false, false, sizeof(struct node)),
                          .options = g_array_new(false, false, sizeof(struct option)),
                          .retried = g_array_new(false, false, sizeof(uint64_t)),
                          .part = part,
                          .parts = parts};
    graph_init(&tree->graph, model);
}

void tree_clear(struct tree *tree) {
    graph_clear(&tree->graph);
    g_array_unref(tree->nodes);
    g_array_unref(tree->options);
    g_array_unref(tree->retried);
}

static unsigned shared_departures(const struct tree *tree) {
    return tree->parts <= FEW_PARTS ? FEW_SHARED_DEPARTURES : MANY_SHARED_DEPARTURES;
}

bool tree_is_shared(const struct tree *tree, const struct way *way) {
    return !way->is_own && way->departures <= shared_departures(tree);
}

bool tree_owns(const struct tree *tree, const struct way *way) {
    return way->is_own || way->hash % tree->parts == tree->part;
}

struct way tree_way_below(const struct tree *tree, const struct node *node) {
    struct way way = node->way;
    if (!node->finished)
        return way;
    if (way.departures++ < shared_departures(tree)) {
        uint64_t place = (uint64_t)node->move << 8 | node->thread;
        way.hash = hash_roll(hash_roll(way.hash, place),
                             (uint64_t)node->current.argument << 8 | node->current.kind);
    }
    way.has_spurious |= node->current.kind == CUE_SPURIOUS;
    way.is_own |= way.has_spurious || (node_waits(node) && node->wish == WISH_OWN);
    return way;
}

bool tree_is_retried(const struct tree *tree, uint64_t point) {
    for (guint i = 0; i < tree->retried->len; i++)
        if (g_array_index(tree->retried, uint64_t, i) == point)
            return true;
    return false;
}

void tree_script(const struct tree *tree, GArray *cues) {
    for (guint i = 0; i < tree->nodes->len; i++) {
        const struct node *node = tree_node(tree, i);
        struct cue cue = {node->move, node->current.kind, node->current.argument};
        if (node_waits(node))
            cue = (struct cue){node->move, node->only_spins ? CUE_SPIN : CUE_WAIT, node->thread};
        if (node->current.kind != OPTION_USUAL)
            g_array_append_val(cues, cue);
    }
}

static bool may_depart(const struct tree *tree, const struct node *node) {
    return node->way.departures < shared_departures(tree) || tree_owns(tree, &node->way);
}

static bool take_option(struct tree *tree, struct node *node) {
    while (node->options_left) {
        node->current =
            g_array_index(tree->options, struct option, node->first_option + --node->options_left);
        if (node->current.kind != CUE_SPURIOUS || !tree_is_retried(tree, node->point))
            return true;
    }
    if (!node->wish || node->has_waited)
        return false;
    node->has_waited = true;
    node->current = (struct option){.kind = CUE_WAIT};
    return true;
}

void tree_advance(struct tree *tree) {
    for (; tree->nodes->len; g_array_set_size(tree->nodes, tree->nodes->len - 1)) {
        struct node *node = tree_node(tree, tree->nodes->len - 1);
        if (!may_depart(tree, node) || !take_option(tree, node))
            continue;
        node->finished++;
        node->current_run = tree->runs;
        g_array_set_size(tree->options, node->first_option + node->options_left);
        return;
    }
    tree->is_done = true;
}

double tree_estimate(const struct tree *tree) {
    double below = 1; // The runs under the present option of the node in hand.
    for (guint i = tree->nodes->len; i-- > 0;) {
        const struct node *node = tree_node(tree, i);
        unsigned left = node->options_left + (node->wish && !node->has_waited);
        double so_far = (double)(node->current_run - node->first_run) + below;
        below = so_far + (may_depart(tree, node) ? left * so_far / (node->finished + 1) : 0);
    }
    return tree->is_done ? (double)tree->runs : MAX(below, (double)tree->runs + 1);
}
