// runtime/observers/races/lockset.h: the sets of locks that threads have held, in PLAN_CHECK runs.
#pragma once

#include "runtime/core/task.h"

// Few threads hold more locks at once, and comparing two such lists is quicker than two trees.
enum { LOCKSET_MOST_LISTED = 8 };

// Interned: equal locksets have one address. NULL is the empty one.
struct lockset {
    uint64_t key;          // Hashes the locks and where they were taken.
    uint64_t kin;          // Hashes the locks alone.
    uint32_t last_segment; // For plain accesses; a hint that may be stale.
    uint32_t exclusive_count;
    const struct lock_node *tree; // All the locks, if there are too many to list.
    unsigned count;
    const struct held_lock *locks; // The first that were taken.
};

// Of the locks that the thread holds.
struct lockset *lockset_of(const struct task *task);

// The thread has added `held` to its locks, or removed it. Needed only while it has more than
// LOCKSET_MOST_LISTED: each such set is made from the one before it.
void lockset_change(struct task *task, struct held_lock held, bool is_added);

// Whether a lock keeps holders of the two sets apart.
bool locksets_exclude(const struct lockset *one, const struct lockset *other);
