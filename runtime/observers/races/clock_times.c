#include "runtime/observers/races/clock_times.h"

#include <string.h>

#include "runtime/log/check.h"
#include "runtime/memory/arena.h"

static struct {
    uint64_t lineages;
    struct clock_node *spare; // Linked by their first branches.
} nodes;

static void release(struct clock_node *node) {
    if (!node || --node->references)
        return;
    for (unsigned i = 0; node->shift && i < CLOCK_FAN; i++)
        release(node->branches[i].node);
    node->branches[0].node = nodes.spare;
    nodes.spare = node;
}

static void replace(struct clock_branch *tree, struct clock_branch with) {
    CHECK_COSTLY(!tree->node || tree->node->references > 0);
    with.node->references++;
    release(tree->node);
    *tree = with;
}

// The new node has at least the times of `earlier`, which may be NULL. Nothing refers to it yet.
static struct clock_branch new_node(unsigned shift, const struct clock_branch *branches,
                                    struct clock_node *earlier) {
    struct clock_node *node = nodes.spare;
    if (node)
        nodes.spare = node->branches[0].node;
    else
        node = arena_keep(sizeof *node);
    node->shift = (uint8_t)shift;
    node->is_latest = true;
    node->covered_by = (struct clock_stamp){0};
    if (earlier && earlier->is_latest) {
        earlier->is_latest = false;
        node->stamp = (struct clock_stamp){earlier->stamp.lineage, earlier->stamp.version + 1};
    } else {
        node->stamp = (struct clock_stamp){.lineage = ++nodes.lineages};
    }
    memcpy(node->branches, branches, sizeof node->branches);
    for (unsigned i = 0; shift && i < CLOCK_FAN; i++)
        if (branches[i].node)
            branches[i].node->references++;
    return (struct clock_branch){.node = node};
}

// A branch of `tree`, seen as a node with that shift.
ALWAYS_INLINE struct clock_branch branch_of(struct clock_branch tree, unsigned shift,
                                            unsigned index) {
    if (!tree.node || tree.node->shift < shift)
        return index ? (struct clock_branch){0} : tree;
    struct clock_branch branch = tree.node->branches[index];
    if (branch.node && !branch.label)
        branch.label = tree.label;
    return branch;
}

static bool is_same(struct clock_branch one, struct clock_branch other) {
    return one.time == other.time && one.label == other.label;
}

static bool is_since(struct clock_stamp stamp, struct clock_stamp other) {
    return stamp.lineage == other.lineage && stamp.version >= other.version;
}

static bool is_known_to_cover(const struct clock_node *node, const struct clock_node *other) {
    return is_since(node->stamp, other->stamp) || is_since(node->stamp, other->covered_by);
}

static bool leaf_covers(const struct clock_node *leaf, const struct clock_node *other) {
    bool covers = true;
    for (unsigned i = 0; i < CLOCK_FAN; i++)
        covers &= leaf->branches[i].time >= other->branches[i].time;
    return covers;
}

// Where times are equal `into` keeps its labels. Without labels `from` is preferred, so that equal
// trees become one.
static struct clock_branch join(struct clock_branch into, struct clock_branch from,
                                bool has_labels) {
    if (!from.node || (into.node && is_known_to_cover(into.node, from.node)))
        return into;
    if (!into.node || (!has_labels && is_known_to_cover(from.node, into.node)))
        return from;
    unsigned shift = into.node->shift > from.node->shift ? into.node->shift : from.node->shift;
    if (has_labels && !shift && leaf_covers(into.node, from.node)) // As most relaxed accesses find.
        return into;
    struct clock_branch joined[CLOCK_FAN];
    bool is_into = true, is_from = true;
    for (unsigned i = 0; i < CLOCK_FAN; i++) {
        struct clock_branch ours = branch_of(into, shift, i), theirs = branch_of(from, shift, i);
        if (shift)
            joined[i] =
                theirs.node && theirs.node != ours.node ? join(ours, theirs, has_labels) : ours;
        else
            joined[i] = theirs.time > ours.time ? theirs : ours;
        is_into &= is_same(joined[i], ours);
        is_from &= is_same(joined[i], theirs);
    }
    if (is_from) {
        into.node->covered_by = from.node->stamp;
        return from;
    }
    if (!is_into)
        into = new_node(shift, joined,
                        has_labels             ? NULL
                        : from.node->is_latest ? from.node
                                               : into.node);
    from.node->covered_by = into.node->stamp;
    return into;
}

// `time` is later than the tree's.
static struct clock_branch with_time(struct clock_branch tree, uint32_t task,
                                     struct clock_branch time) {
    unsigned shift = tree.node ? tree.node->shift : 0;
    while (task >> shift >= CLOCK_FAN)
        shift += CLOCK_FAN_BITS;
    struct clock_branch branches[CLOCK_FAN];
    for (unsigned i = 0; i < CLOCK_FAN; i++)
        branches[i] = branch_of(tree, shift, i);
    struct clock_branch *branch = &branches[task >> shift];
    *branch = shift ? with_time(*branch, task & ((1U << shift) - 1), time) : time;
    return new_node(shift, branches, time.label ? NULL : tree.node);
}

ALWAYS_INLINE bool tree_has(const struct clock_times *times, uint32_t task, uint32_t time) {
    return !time || clock_tree_find(times->tree, task).time >= time;
}

static void put_in_tree(struct clock_times *times, uint32_t task, uint32_t time, uint64_t label) {
    replace(&times->tree,
            with_time(times->tree, task, (struct clock_branch){.time = time, .label = label}));
}

void clock_times_advance(struct clock_times *times, uint32_t task, uint32_t time) {
    if (times->task != task && !tree_has(times, times->task, times->time))
        put_in_tree(times, times->task, times->time, 0);
    times->task = task;
    times->time = time;
}

// The time outside the tree stays there for as long as the tree lacks it.
static void take_time(struct clock_times *into, uint32_t task, uint32_t time, uint64_t label) {
    if (into->task == task ? into->time >= time : tree_has(into, task, time))
        return;
    if (into->task != task && !tree_has(into, into->task, into->time)) {
        put_in_tree(into, task, time, label);
        return;
    }
    into->task = task;
    into->time = time;
    into->label = label;
}

void clock_times_join(struct clock_times *into, const struct clock_times *from) {
    if (from->tree.node && from->tree.node != into->tree.node)
        replace(&into->tree, join(into->tree, from->tree, false));
    take_time(into, from->task, from->time, 0);
}

void clock_times_join_labelled(struct clock_times *into, const struct clock_times *from,
                               uint64_t label) {
    if (from->tree.node && from->tree.node != into->tree.node) {
        // A tree wins a tie, so the earlier label has to be there first.
        if (!tree_has(into, into->task, into->time) && tree_has(from, into->task, into->time))
            put_in_tree(into, into->task, into->time, into->label);
        struct clock_branch tree = from->tree;
        tree.label = tree.label ? tree.label : label;
        replace(&into->tree, join(into->tree, tree, true));
    }
    take_time(into, from->task, from->time, from->label ? from->label : label);
}

void clock_times_clear(struct clock_times *times) {
    release(times->tree.node);
    *times = (struct clock_times){0};
}
