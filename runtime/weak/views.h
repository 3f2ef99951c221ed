// runtime/weak/views.h: which stores each thread is bound to know of, in a run that keeps stores.
//
// Every operation gets a time from one counter. A *view* has, for each thread, the time of its last
// operation that happens before. Threads share a slot if there are many, which only adds order.
// One more slot stands for the single order of seq_cst operations; on x86, for that of all stores.
#pragma once

#include "runtime/core/task.h"

enum { VIEW_SLOTS = 16, VIEW_TOTAL_ORDER = VIEW_SLOTS - 1 };

struct view {
    uint32_t times[VIEW_SLOTS];
};

struct thread_views {
    struct view now, at_release_fence, before_acquire_fence;
    unsigned slot;
    uintptr_t last_stored; // The atomic that it last stored to, if it has passed no fence since.
};

struct task_views {
    struct thread_views *own;
};
DEFINE_TASK_PART(views)

extern struct views {
    uint32_t now;
    struct view fenced; // What all seq_cst fences so far have seen.
    struct view unseen; // What code that we cannot see may have released, through any atomic.
} views;

static inline void view_join(struct view *into, const struct view *from) {
    for (unsigned i = 0; i < VIEW_SLOTS; i++)
        into->times[i] = into->times[i] > from->times[i] ? into->times[i] : from->times[i];
}

// Whether `view` covers one of `marks`, in which 0 is none.
static inline bool view_covers_any(const struct view *view, const struct view *marks) {
    unsigned covered = 0;
    for (unsigned i = 0; i < VIEW_SLOTS; i++)
        covered |= marks->times[i] - 1 < view->times[i];
    return covered;
}

// Begins an operation of the thread, at a new time.
struct thread_views *views_tick(const struct task *task);

void views_release(const struct task *self, const void *object);
void views_acquire(const struct task *self, const void *object);
// `task` learns all that `other` knows.
void views_learn(const struct task *task, const struct task *other);
void views_fence(const struct task *self, unsigned order);

// The thread does something that may acquire anything and release anything.
void views_sync_all(const struct task *self);

// Whether the operation is a call that the kernel serves, rather than one on a lock or its like.
bool intent_enters_kernel(const struct intent *intent);
// Whether it is one of the rest that has a full fence.
bool intent_fences(const struct intent *intent);
// Gives the intent that the thread has just performed its effect as one of those two.
void views_note_call(const struct task *self);
