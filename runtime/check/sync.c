#include "runtime/check/sync.h"

#include "runtime/base/arena.h"
#include "runtime/check/released.h"
#include "runtime/check/segment.h"
#include "runtime/coverage/module.h"
#include "runtime/process.h"

enum { MANY_WRITERS = UINT32_MAX };

// The linker's bounds of this library's code.
extern const char __ehdr_start[] __attribute__((visibility("hidden"))), __etext[];

static struct vector_clock unseen;
static struct table unseen_calls; // Positions that have called code that we cannot see.

static void tick(struct thread *self) {
    vector_clock_tick(&self->history.clock, self->number);
    segment_close(self);
}

void sync_release(struct thread *self, const void *object, enum clock_edge edge) {
    if (!plan_has(PLAN_CHECK))
        return;
    struct released *released = released_at(object);
    released->outlives_block = true;
    vector_clock_join(&released->clock, &self->history.clock, edge);
    tick(self);
}

void sync_acquire(struct thread *self, const void *object, enum clock_edge edge) {
    if (plan_has(PLAN_CHECK))
        vector_clock_join(&self->history.clock, &released_at(object)->clock, edge);
}

void sync_forget(const void *object) {
    struct released *released = released_find(object);
    if (released && released->address == object)
        released_clear(released);
}

static OUT_OF_LINE void acquire_lock(struct thread *self, const void *lock, bool is_shared) {
    const struct released *released = released_at(lock);
    vector_clock_join(&self->history.clock, &released->clock, EDGE_HAPPENS);
    if (!is_shared && released->by_readers)
        vector_clock_join(&self->history.clock, released->by_readers, EDGE_HAPPENS);
    segment_leave(self);
}

static OUT_OF_LINE void release_lock(struct thread *self, const void *lock, bool was_shared) {
    struct released *released = released_at(lock);
    if (was_shared && !released->by_readers)
        released->by_readers = arena_allocate(sizeof *released->by_readers);
    vector_clock_join(was_shared ? released->by_readers : &released->clock, &self->history.clock,
                      EDGE_HAPPENS);
    vector_clock_tick(&self->history.clock, self->number);
    segment_leave(self);
}

void sync_lock(struct thread *self, const void *lock, bool is_shared) {
    held_locks_add(self, (struct held_lock){.lock = lock,
                                            .position = __conzz_thread.position & POSITION_MASK,
                                            .is_shared = is_shared});
    if (plan_has(PLAN_CHECK))
        acquire_lock(self, lock, is_shared);
}

void sync_unlock(struct thread *self, const void *lock) {
    bool was_shared = held_locks_remove(self, lock);
    if (plan_has(PLAN_CHECK))
        release_lock(self, lock, was_shared);
}

void sync_unseen(struct thread *self) {
    if (!plan_has(PLAN_TRACK_CALLS) || !plan_has(PLAN_CHECK))
        return;
    vector_clock_join(&self->history.clock, &unseen, EDGE_HAPPENS);
    vector_clock_join(&unseen, &self->history.clock, EDGE_HAPPENS);
    tick(self);
}

void sync_boundary(struct thread *self, const void *callee, uint32_t position) {
    bool is_modelled = (const char *)callee >= __ehdr_start && (const char *)callee < __etext;
    if (is_modelled || (callee && module_is_instrumented(callee)))
        return;
    table_add(&unseen_calls, (position & POSITION_MASK) + 1ULL);
    sync_unseen(self);
}

void sync_entry(struct thread *self, uint32_t caller) {
    caller &= POSITION_MASK;
    if (caller ? table_find(&unseen_calls, caller + 1ULL) != NULL : self->history.runs_unseen_code)
        sync_unseen(self);
}

void sync_around_switch(struct thread *self) {
    if (UNLIKELY(plan_has(PLAN_TRACK_CALLS)))
        sync_entry(self, __conzz_thread.position);
}

// A store ends the release sequences of other threads; an update continues them all.
static void begin_sequence(struct thread *self, struct released *released, bool is_update) {
    bool is_same_writer =
        released->writer == self->number || vector_clock_is_empty(&released->clock);
    if (!is_update && !is_same_writer && released->writer != MANY_WRITERS && released->address)
        vector_clock_clear(&released->clock);
    released->writer = is_update && !is_same_writer ? MANY_WRITERS : self->number;
}

void sync_atomic(struct thread *self, const void *address, uint32_t position, unsigned order,
                 bool loads, bool stores) {
    struct thread_history *history = &self->history;
    struct released *released = released_at(address);
    if (loads && (order & ABI_ACQUIRE)) {
        vector_clock_join(&history->clock, &released->clock, EDGE_HAPPENS);
    } else if (loads) {
        vector_clock_join(&history->before_acquire_fence, &released->clock, EDGE_HAPPENS);
        vector_clock_join_blaming(&history->clock, &released->clock, position, self->number);
    }
    if (!stores)
        return;
    begin_sequence(self, released, loads);
    if (order & ABI_RELEASE) {
        vector_clock_join(&released->clock, &history->clock, EDGE_HAPPENS);
    } else {
        vector_clock_join(&released->clock, &history->at_release_fence, EDGE_HAPPENS);
        vector_clock_join_blaming(&released->clock, &history->clock, position, self->number);
    }
    tick(self);
}

void sync_fence(struct thread *self, unsigned order) {
    struct thread_history *history = &self->history;
    if (order & ABI_ACQUIRE)
        vector_clock_join(&history->clock, &history->before_acquire_fence, EDGE_HAPPENS);
    if (order & ABI_RELEASE) {
        vector_clock_join(&history->at_release_fence, &history->clock, EDGE_HAPPENS);
        tick(self);
    }
}

void sync_spawn(struct thread *parent, struct thread *child) {
    if (!plan_has(PLAN_CHECK))
        return;
    if (parent) {
        vector_clock_join(&child->history.clock, &parent->history.clock, EDGE_FORCED);
        tick(parent);
    }
    // Whoever made a thread behind our back told it something.
    for (unsigned i = 0; !parent && i < child->number; i++)
        vector_clock_join(&child->history.clock, &threads_all.items[i]->history.clock,
                          EDGE_HAPPENS);
    vector_clock_tick(&child->history.clock, child->number);
}

void sync_end(struct thread *self) {
    sync_around_switch(self);
    for (unsigned i = 0; plan_has(PLAN_CHECK) && i < self->lock_count; i++)
        sync_release(self, self->locks[i].lock, EDGE_HAPPENS); // For a robust mutex's next owner.
    vector_clock_clear(&self->history.at_release_fence);
    vector_clock_clear(&self->history.before_acquire_fence);
}

void sync_join(struct thread *self, struct thread *ended) {
    vector_clock_join(&self->history.clock, &ended->history.clock, EDGE_FORCED);
    vector_clock_clear(&ended->history.clock);
}
