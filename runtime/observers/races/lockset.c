#include "runtime/observers/races/lockset.h"

#include <string.h>

#include "runtime/base/mix.h"
#include "runtime/memory/arena.h"
#include "runtime/observers/races/history.h"

// A Patricia tree by address (Okasaki and Gill, 1998). Nodes never change, so a set shares all but
// one path with the set before it.
struct lock_node {
    uintptr_t middle; // A leaf's lock. Otherwise the common prefix, and then a 1 where sides part.
    union {
        const struct lock_node *sides[2];
        uint64_t holds[2]; // Exclusive and shared.
    };
    bool is_leaf;
};

static struct table locksets;

static uintptr_t parting_bit(const struct lock_node *node) {
    return node->is_leaf ? 0 : node->middle & -node->middle;
}

static bool spans(const struct lock_node *node, uintptr_t address) {
    return node->is_leaf ? node->middle == address
                         : (node->middle ^ address) / 2 < parting_bit(node);
}

static const struct lock_node *keep(struct lock_node node) {
    return memcpy(arena_keep(sizeof node), &node, sizeof node);
}

// Of two trees whose spans are apart.
static const struct lock_node *parent_of(const struct lock_node *one,
                                         const struct lock_node *other) {
    uintptr_t bit = 1ULL << (63 - __builtin_clzl(one->middle ^ other->middle));
    struct lock_node parent = {.middle = (one->middle | bit) & -bit};
    parent.sides[one->middle >= parent.middle] = one;
    parent.sides[other->middle >= parent.middle] = other;
    return keep(parent);
}

static const struct lock_node *changed(const struct lock_node *tree, struct held_lock held,
                                       bool is_added) {
    uintptr_t lock = (uintptr_t)held.lock;
    if (!tree || !spans(tree, lock)) {
        struct lock_node leaf = {.middle = lock, .is_leaf = true};
        leaf.holds[held.is_shared] = 1;
        return tree ? parent_of(tree, keep(leaf)) : keep(leaf);
    }
    struct lock_node copy = *tree;
    if (tree->is_leaf) {
        copy.holds[held.is_shared] += is_added ? 1 : UINT64_MAX;
        return copy.holds[0] || copy.holds[1] ? keep(copy) : NULL;
    }
    bool side = lock >= tree->middle;
    copy.sides[side] = changed(tree->sides[side], held, is_added);
    return copy.sides[side] ? keep(copy) : copy.sides[!side];
}

static bool trees_exclude(const struct lock_node *one, const struct lock_node *other) {
    if (parting_bit(one) < parting_bit(other))
        return trees_exclude(other, one);
    if (!spans(one, other->middle))
        return false;
    if (one->is_leaf)
        return one->holds[0] || other->holds[0];
    if (parting_bit(one) > parting_bit(other))
        return trees_exclude(one->sides[other->middle >= one->middle], other);
    return trees_exclude(one->sides[0], other->sides[0]) ||
           trees_exclude(one->sides[1], other->sides[1]);
}

static uint64_t kin_of(struct held_lock held) { return mix((uintptr_t)held.lock, held.is_shared); }

static uint64_t key_of(struct held_lock held) { return mix(kin_of(held), held.position); }

// Hashes are sums, so that one lock can be taken out again.
static void count_in(struct lockset *lockset, struct held_lock held, bool is_added) {
    uint64_t sign = is_added ? 1 : UINT64_MAX;
    lockset->key += sign * key_of(held);
    lockset->kin += sign * kin_of(held);
    lockset->exclusive_count += held.is_shared ? 0 : (uint32_t)sign;
}

static struct lockset *with_list(struct lockset made, const struct task *task) {
    made.count = task->lock_count < LOCKSET_MOST_LISTED ? task->lock_count : LOCKSET_MOST_LISTED;
    struct lockset *lockset = arena_keep(sizeof made + made.count * sizeof *made.locks);
    made.locks = memcpy(lockset + 1, task->locks, made.count * sizeof *made.locks);
    *lockset = made;
    return lockset;
}

static struct lockset sum_of(const struct task *task) {
    struct lockset sum = {0};
    for (unsigned i = 0; i < task->lock_count; i++)
        count_in(&sum, task->locks[i], true);
    return sum;
}

struct lockset *lockset_of(const struct task *task) {
    if (!task->lock_count)
        return NULL;
    if (UNLIKELY(task->lock_count > LOCKSET_MOST_LISTED))
        return task_history(task)->large_lockset;
    uint64_t key = 0; // The order counts here, since the first lock is where to hold a thread.
    for (const struct held_lock *held = task->locks; held < task->locks + task->lock_count; held++)
        key = mix(mix(key, (uintptr_t)held->lock), (uint64_t)held->position << 1 | held->is_shared);
    struct table_slot *slot = table_slot(&locksets, key);
    if (UNLIKELY(!slot->pointer))
        slot->pointer = with_list(sum_of(task), task);
    return slot->pointer;
}

OUT_OF_LINE void lockset_change(struct task *task, struct held_lock held, bool is_added) {
    bool is_first = is_added && task->lock_count == LOCKSET_MOST_LISTED + 1;
    struct lockset made = is_first ? sum_of(task) : *task_history(task)->large_lockset;
    if (!is_first)
        count_in(&made, held, is_added);
    struct table_slot *slot = table_slot(&locksets, made.key | 1);
    if (!slot->pointer) {
        for (unsigned i = 0; is_first && i < LOCKSET_MOST_LISTED; i++)
            made.tree = changed(made.tree, task->locks[i], true);
        made.tree = changed(made.tree, held, is_added);
        slot->pointer = with_list(made, task);
    }
    task_history(task)->large_lockset = slot->pointer;
}

static bool excludes(const struct lockset *lockset, struct held_lock held) {
    if (lockset->tree) {
        struct lock_node leaf = {.middle = (uintptr_t)held.lock, .is_leaf = true};
        leaf.holds[held.is_shared] = 1;
        return trees_exclude(lockset->tree, &leaf);
    }
    for (const struct held_lock *own = lockset->locks; own < lockset->locks + lockset->count; own++)
        if (own->lock == held.lock && !(own->is_shared && held.is_shared))
            return true;
    return false;
}

bool locksets_exclude(const struct lockset *one, const struct lockset *other) {
    if (!one || !other || one->exclusive_count + other->exclusive_count == 0)
        return false;
    if (one == other)
        return true;
    if (one->tree && other->tree)
        return trees_exclude(one->tree, other->tree);
    const struct lockset *listed = one->tree ? other : one;
    for (unsigned i = 0; i < listed->count; i++)
        if (excludes(listed == one ? other : one, listed->locks[i]))
            return true;
    return false;
}
