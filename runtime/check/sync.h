// runtime/check/sync.h: tells the checks what orders what. Callers are inside the runtime.
#pragma once

#include "runtime/check/held_locks.h"

// Everything before a release of `object` happens before everything after a later acquire of it.
// EDGE_FORCED says that no schedule could order the two the other way.
void sync_release(struct thread *self, const void *object, enum clock_edge edge);
void sync_acquire(struct thread *self, const void *object, enum clock_edge edge);

// The thread has just taken `lock`, or is about to give it up. These keep its list of held locks
// in every run, and acquire and release too.
void sync_lock(struct thread *self, const void *lock, bool is_shared);
void sync_unlock(struct thread *self, const void *lock);

// `object` is made anew, and orders nothing yet.
void sync_forget(const void *object);

// The thread passes through code that we cannot see or do not model, which might synchronise.
void sync_unseen(struct thread *self);

// With PLAN_TRACK_CALLS: the thread calls, or has called, `callee` at `position`; it enters a
// function from `caller`; it is about to be parked, or has been.
void sync_boundary(struct thread *self, const void *callee, uint32_t position);
void sync_entry(struct thread *self, uint32_t caller);
void sync_around_switch(struct thread *self);

// An atomic operation, with its enum abi_order. An update both loads and stores.
void sync_atomic(struct thread *self, const void *address, uint32_t position, unsigned order,
                 bool loads, bool stores);
void sync_fence(struct thread *self, unsigned order);

// `child` starts with all that `parent` knows; `self` learns all that `ended` did.
void sync_spawn(struct thread *parent, struct thread *child);
void sync_join(struct thread *self, struct thread *ended);
void sync_end(struct thread *self);
