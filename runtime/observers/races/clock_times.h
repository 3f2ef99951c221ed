// runtime/observers/races/clock_times.h: a time for each thread, in a tree that clocks share.
//
// A thread's clock is nearly that of its parent, or of the lock that it took last. Nodes never
// change, so copying a clock is free and a join visits only the parts that differ: with arrays,
// both time and memory would grow with the square of the number of threads.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { CLOCK_FAN_BITS = 3, CLOCK_FAN = 1 << CLOCK_FAN_BITS };

// A time, or a tree of them. A time's label is the innermost one on the way to it that is not 0.
struct clock_branch {
    union {
        struct clock_node *node;
        uint64_t time;
    };
    uint64_t label;
};

// Each version of a lineage has at least the times of the versions before it.
struct clock_stamp {
    uint64_t lineage, version;
};

// It covers the first CLOCK_FAN << `shift` threads of its place, which may be larger.
struct clock_node {
    uint32_t references;
    uint8_t shift;  // 0 where the branches are times.
    bool is_latest; // Of its lineage.
    struct clock_stamp stamp;
    struct clock_stamp covered_by; // A node that a join has shown to have at least these times.
    struct clock_branch branches[CLOCK_FAN];
};

// All zero is empty. One thread's time lies outside the tree, so that a tick changes no node.
struct clock_times {
    struct clock_branch tree;
    uint32_t task, time;
    uint64_t label;
};

static inline struct clock_branch clock_tree_find(struct clock_branch tree, uint32_t task) {
    for (const struct clock_node *node = tree.node; node && task >> node->shift < CLOCK_FAN;) {
        const struct clock_branch *branch = &node->branches[task >> node->shift];
        tree.label = branch->label ? branch->label : tree.label;
        if (!node->shift)
            return (struct clock_branch){.time = branch->time, .label = tree.label};
        task &= (1U << node->shift) - 1;
        node = branch->node;
    }
    return (struct clock_branch){0};
}

static inline struct clock_branch clock_find(const struct clock_times *times, uint32_t task) {
    struct clock_branch found = clock_tree_find(times->tree, task);
    if (task == times->task && times->time > found.time)
        return (struct clock_branch){.time = times->time, .label = times->label};
    return found;
}

static inline uint32_t clock_time(const struct clock_times *times, uint32_t task) {
    return (uint32_t)clock_find(times, task).time;
}

static inline bool clock_times_are_empty(const struct clock_times *times) {
    return !times->tree.node && !times->time;
}

// Sets the time of the clock's own thread, which is later than any that it had.
void clock_times_advance(struct clock_times *times, uint32_t task, uint32_t time);

// Takes each time of `from` that is later. Neither has labels.
void clock_times_join(struct clock_times *into, const struct clock_times *from);

// Likewise, but each time comes with its label, or with `label` if it has none.
void clock_times_join_labelled(struct clock_times *into, const struct clock_times *from,
                               uint64_t label);

void clock_times_clear(struct clock_times *times);
