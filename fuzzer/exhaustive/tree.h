// fuzzer/exhaustive/tree.h: a depth-first walk over the executions of a program.
//
// A script's fixed order makes each execution in just one way, since at each step the execution
// says what the thread whose turn it is must do: see one of the stores that exist, or wait for a
// later one. The first are known at once. The last is tried only once some run below the node has
// made a store that did not depend on the move, so few runs come to nothing.
#pragma once

#include "fuzzer/exhaustive/graph.h"
#include "fuzzer/exhaustive/node.h"

struct tree {
    struct graph graph; // Of the last run.
    GArray *nodes, *options;
    GArray *retried;      // The points at which a spurious failure only leads to another try.
    unsigned part, parts; // This walk is one of several that divide the tree.
    uint64_t runs, executions;
    bool is_done;
};

enum tree_news {
    TREE_FINE,
    TREE_IMPOSSIBLE, // The run saw a store that the model forbids, so it says nothing.
    // With these the walk cannot go on.
    TREE_DIFFERS,    // The run did not repeat the beginning of an earlier one.
    TREE_MUST_SPLIT, // An order has to be tried that lies within one call.
};

void tree_init(struct tree *tree, enum memory_model model, unsigned part, unsigned parts);
void tree_clear(struct tree *tree);

// Appends the struct cue of the next run.
void tree_script(const struct tree *tree, GArray *cues);

// Takes that run's moves, which need not be sound. The graph then holds them.
enum tree_news tree_observe(struct tree *tree, const struct trace_moves *ending,
                            const struct move *moves, size_t count);

// Moves on to the next script, or sets `is_done`.
void tree_advance(struct tree *tree);

// Of the runs in all. It assumes that what is left resembles what has been seen beside it.
double tree_estimate(const struct tree *tree);

// For the files of this folder.
static inline struct node *tree_node(const struct tree *tree, guint index) {
    return &g_array_index(tree->nodes, struct node, index);
}
struct way tree_way_below(const struct tree *tree, const struct node *node);
bool tree_is_shared(const struct tree *tree, const struct way *way);
bool tree_owns(const struct tree *tree, const struct way *way);
bool tree_is_retried(const struct tree *tree, uint64_t point);
