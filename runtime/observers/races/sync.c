#include "runtime/observers/races/sync.h"

#include "runtime/base/run.h"
#include "runtime/memory/arena.h"
#include "runtime/observers/races/held_locks.h"
#include "runtime/observers/races/history.h"
#include "runtime/observers/races/lock_order.h"
#include "runtime/observers/races/released.h"
#include "runtime/observers/races/segment.h"
#include "runtime/program/context.h"
#include "runtime/weak/views.h"

static struct {
    struct vector_clock clock;
    struct table calls; // Positions that have called code that we cannot see.
} unseen;

static void tick(struct task *self) {
    vector_clock_tick(&task_history(self)->clock, self->lane);
    segment_close(self);
}

void sync_release(struct task *self, const void *object, enum clock_edge edge) {
    if (!plan_has(PLAN_CHECK))
        return;
    if (UNLIKELY(this_run.keeps_stores))
        views_release(self, object);
    struct released *released = released_at(object);
    released->outlives_block = true;
    released->writers = UINT32_MAX; // No relaxed store takes back what an annotation has said.
    vector_clock_join(&released->clock, &task_history(self)->clock, edge);
    tick(self);
}

void sync_acquire(struct task *self, const void *object, enum clock_edge edge) {
    if (UNLIKELY(this_run.keeps_stores))
        views_acquire(self, object);
    if (plan_has(PLAN_CHECK))
        vector_clock_join(&task_history(self)->clock, &released_at(object)->clock, edge);
}

void sync_forget(const void *object) {
    struct released *released = released_find(object);
    if (released && !released->is_mixed)
        released_clear(released);
}

static OUT_OF_LINE void acquire_lock(struct task *self, const void *lock, bool is_shared) {
    if (UNLIKELY(this_run.keeps_stores))
        views_acquire(self, lock);
    const struct released *released = released_at(lock);
    vector_clock_join(&task_history(self)->clock, &released->clock, EDGE_HAPPENS);
    if (!is_shared && released->by_readers)
        vector_clock_join(&task_history(self)->clock, released->by_readers, EDGE_HAPPENS);
    segment_leave(self);
    if (self->lock_count > 1)
        lock_order_note(self);
}

static OUT_OF_LINE void release_lock(struct task *self, const void *lock, bool was_shared) {
    if (UNLIKELY(this_run.keeps_stores))
        views_release(self, lock);
    struct released *released = released_at(lock);
    if (was_shared && !released->by_readers)
        released->by_readers = arena_allocate(sizeof *released->by_readers);
    vector_clock_join(was_shared ? released->by_readers : &released->clock,
                      &task_history(self)->clock, EDGE_HAPPENS);
    vector_clock_tick(&task_history(self)->clock, self->lane);
    segment_leave(self);
}

void sync_lock(struct task *self, const void *lock, bool is_shared) {
    held_locks_add(self, (struct held_lock){.lock = lock,
                                            .position = __conzz_thread.position & POSITION_MASK,
                                            .is_shared = is_shared});
    if (plan_has(PLAN_CHECK))
        acquire_lock(self, lock, is_shared);
}

void sync_unlock(struct task *self, const void *lock) {
    bool was_shared = held_locks_remove(self, lock);
    if (plan_has(PLAN_CHECK))
        release_lock(self, lock, was_shared);
}

void sync_unseen(struct task *self) {
    if (!plan_has(PLAN_TRACK_CALLS) || !plan_has(PLAN_CHECK))
        return;
    vector_clock_join(&task_history(self)->clock, &unseen.clock, EDGE_HAPPENS);
    vector_clock_join(&unseen.clock, &task_history(self)->clock, EDGE_HAPPENS);
    tick(self);
}

void sync_boundary(struct task *self, const void *callee, uint32_t position) {
    if (module_is_runtime(callee) || (callee && module_is_instrumented(callee)) ||
        (tasks.has_fibers && position_switches_stacks(position)))
        return;
    table_add(&unseen.calls, (position & POSITION_MASK) + 1ULL);
    sync_unseen(self);
}

void sync_entry(struct task *self, uint32_t caller) {
    caller &= POSITION_MASK;
    if (caller ? table_find(&unseen.calls, caller + 1ULL) != NULL : self->runs_unseen_code)
        sync_unseen(self);
}

void sync_around_switch(struct task *self) {
    if (LIKELY(!plan_has(PLAN_TRACK_CALLS)))
        return;
    // The thread's position outlasts its call, and a hook of the caller's own has another.
    uint32_t call = __conzz_thread.position & POSITION_MASK;
    if (!call || self->intent.point->position == call)
        sync_entry(self, call);
}

// A store ends the release sequences of other threads; an update continues them all. Where its own
// are mixed with others', all are kept, unless it begins one that covers its own.
static void begin_sequence(const struct task *self, struct released *released, unsigned order,
                           bool is_update) {
    uint32_t writer = 1U << self->lane % 32;
    bool continues_own = (released->writers & writer) && !(order & ABI_RELEASE);
    if (!is_update && !continues_own && released->writers != writer && !released->is_mixed) {
        vector_clock_clear(&released->clock);
        released->writers = 0;
    }
    released->writers |= writer;
}

void sync_atomic(const struct access *access, unsigned order, bool loads, bool stores,
                 struct released *released) {
    struct task *self = access->task;
    uint32_t position = access->position;
    struct task_history *history = task_history(self);
    if (LIKELY(!released))
        released = released_over(access->address, access->size);
    if (loads && (order & ABI_ACQUIRE)) {
        vector_clock_join(&history->clock, &released->clock, EDGE_HAPPENS);
    } else if (loads) {
        vector_clock_join(&history->before_acquire_fence, &released->clock, EDGE_HAPPENS);
        vector_clock_join_blaming(&history->clock, &released->clock, position, self->lane);
    }
    if (!stores)
        return;
    begin_sequence(self, released, order, loads);
    if (order & ABI_RELEASE) {
        vector_clock_join(&released->clock, &history->clock, EDGE_HAPPENS);
    } else {
        vector_clock_join(&released->clock, &history->at_release_fence, EDGE_HAPPENS);
        vector_clock_join_blaming(&released->clock, &history->clock, position, self->lane);
    }
    tick(self);
}

void sync_fence(struct task *self, unsigned order) {
    struct task_history *history = task_history(self);
    if (order & ABI_ACQUIRE)
        vector_clock_join(&history->clock, &history->before_acquire_fence, EDGE_HAPPENS);
    if (order & ABI_RELEASE) {
        vector_clock_join(&history->at_release_fence, &history->clock, EDGE_HAPPENS);
        tick(self);
    }
}

void sync_fence_all(struct task *self) {
    if (!plan_has(PLAN_CHECK))
        return;
    for (unsigned i = 0; this_run.keeps_stores && i < tasks.live.count; i++)
        views_sync_all(tasks.live.items[i]);
    struct vector_clock *own = &task_history(self)->clock;
    for (unsigned i = 0; i < tasks.all.count; i++)
        if (tasks.all.items[i] != self)
            vector_clock_join(own, &task_history(tasks.all.items[i])->clock, EDGE_HAPPENS);
    for (unsigned i = 0; i < tasks.live.count; i++) {
        struct task *task = tasks.live.items[i];
        if (task == self)
            continue;
        vector_clock_join(&task_history(task)->clock, own, EDGE_HAPPENS);
        tick(task);
    }
    tick(self);
}

void sync_spawn(struct task *parent, struct task *child) {
    if (!plan_has(PLAN_CHECK))
        return;
    if (this_run.keeps_stores && parent)
        views_learn(child, parent);
    else if (this_run.keeps_stores)
        views_sync_all(child);
    if (parent) {
        vector_clock_join(&task_history(child)->clock, &task_history(parent)->clock, EDGE_FORCED);
        tick(parent);
    }
    // Whoever made a thread behind our back told it something.
    for (unsigned i = 0; !parent && i < child->number; i++)
        vector_clock_join(&task_history(child)->clock, &task_history(tasks.all.items[i])->clock,
                          EDGE_HAPPENS);
    vector_clock_tick(&task_history(child)->clock, child->number);
}

void sync_end(struct task *self) {
    sync_around_switch(self);
    for (unsigned i = 0; plan_has(PLAN_CHECK) && i < self->lock_count; i++)
        sync_release(self, self->locks[i].lock, EDGE_HAPPENS); // For a robust mutex's next owner.
    vector_clock_clear(&task_history(self)->at_release_fence);
    vector_clock_clear(&task_history(self)->before_acquire_fence);
}

void sync_join(struct task *self, struct task *ended) {
    if (this_run.keeps_stores)
        views_learn(self, ended);
    vector_clock_join(&task_history(self)->clock, &task_history(ended)->clock, EDGE_FORCED);
    vector_clock_clear(&task_history(ended)->clock);
}
