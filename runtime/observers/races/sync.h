// runtime/observers/races/sync.h: tells the checks what orders what. Callers are inside the
// runtime.
#pragma once

#include "runtime/observers/bugs/access.h"
#include "runtime/observers/races/vector_clock.h"

// Everything before a release of `object` happens before everything after a later acquire of it.
// EDGE_FORCED says that no schedule could order the two the other way.
void sync_release(struct task *self, const void *object, enum clock_edge edge);
void sync_acquire(struct task *self, const void *object, enum clock_edge edge);

// The thread has just taken `lock`, or is about to give it up. These keep its list of held locks
// in every run, and acquire and release too.
void sync_lock(struct task *self, const void *lock, bool is_shared);
void sync_unlock(struct task *self, const void *lock);

// `object` is made anew, and orders nothing yet.
void sync_forget(const void *object);

// The thread passes through code that we cannot see or do not model, which might synchronise.
void sync_unseen(struct task *self);

// With PLAN_TRACK_CALLS: the thread calls, or has called, `callee` at `position`; it enters a
// function from `caller`; it is about to be parked, or has been.
void sync_boundary(struct task *self, const void *callee, uint32_t position);
void sync_entry(struct task *self, uint32_t caller);
void sync_around_switch(struct task *self);

// An atomic operation, with its enum abi_order. An update both loads and stores.
// `released` is that of the older store that it works on, or NULL.
struct released;
void sync_atomic(const struct access *access, unsigned order, bool loads, bool stores,
                 struct released *released);
void sync_fence(struct task *self, unsigned order);

// Every thread passes a full fence where it stands: all that any has done comes before all that any
// does from now on.
void sync_fence_all(struct task *self);

// `child` starts with all that `parent` knows; `self` learns all that `ended` did.
void sync_spawn(struct task *parent, struct task *child);
void sync_join(struct task *self, struct task *ended);
void sync_end(struct task *self);
