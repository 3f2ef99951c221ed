#include "runtime/check/held_locks.h"

#include "runtime/base/arena.h"
#include "runtime/check/lockset.h"
#include "runtime/process.h"

enum { MOST_IN_ORDER = 32, TAKER_BITS = 6 };

// By thread and lock, where in a long list it was last put. A hint that may be stale.
static struct table places;

// By a hash of the lock, who last took it exclusively. Likewise a hint.
static struct thread *takers[1 << TAKER_BITS];

static struct thread **taker_of(const void *lock) {
    return &takers[(uintptr_t)lock * 0x9e3779b97f4a7c15ULL >> (64 - TAKER_BITS)];
}

static uint64_t place_key(const struct thread *thread, const void *lock) {
    return ((uintptr_t)lock ^ (uint64_t)thread->number << 47) << 1 | 1;
}

static void put(struct thread *thread, unsigned index, struct held_lock held) {
    thread->locks[index] = held;
    if (index >= MOST_IN_ORDER)
        table_slot(&places, place_key(thread, held.lock))->number = index;
}

static OUT_OF_LINE void add_slowly(struct thread *self, struct held_lock held) {
    self->locks =
        arena_grow(self->locks, sizeof *self->locks, &self->lock_capacity, self->lock_count + 1);
    put(self, self->lock_count++, held);
    if (self->lock_count > LOCKSET_MOST_LISTED && plan_has(PLAN_CHECK))
        lockset_change(self, held, true);
}

void held_locks_add(struct thread *self, struct held_lock held) {
    if (!held.is_shared)
        *taker_of(held.lock) = self;
    if (UNLIKELY(self->lock_count == self->lock_capacity ||
                 self->lock_count >= LOCKSET_MOST_LISTED))
        add_slowly(self, held);
    else
        self->locks[self->lock_count++] = held;
}

static struct held_lock *find_before(const struct thread *thread, const void *lock, unsigned end) {
    for (unsigned i = end; i--;)
        if (thread->locks[i].lock == lock)
            return &thread->locks[i];
    return NULL;
}

static struct held_lock *find(const struct thread *thread, const void *lock) {
    if (thread->lock_count <= MOST_IN_ORDER)
        return find_before(thread, lock, thread->lock_count);
    const struct table_slot *place = table_find(&places, place_key(thread, lock));
    if (place && place->number < thread->lock_count && thread->locks[place->number].lock == lock)
        return &thread->locks[place->number];
    struct held_lock *early = find_before(thread, lock, MOST_IN_ORDER);
    return early || !place ? early : find_before(thread, lock, thread->lock_count);
}

struct thread *held_locks_holder(const void *lock) {
    struct thread **taker = taker_of(lock);
    const struct held_lock *held = *taker ? find(*taker, lock) : NULL;
    if (held && !held->is_shared && (*taker)->state != THREAD_ENDED)
        return *taker;
    for (unsigned i = 0; i < threads_live.count; i++)
        if (find(threads_live.items[i], lock))
            return *taker = threads_live.items[i];
    for (unsigned i = 0; i < threads_all.count; i++)
        if (find(threads_all.items[i], lock))
            return threads_all.items[i];
    return NULL;
}

static OUT_OF_LINE bool remove_slowly(struct thread *self, const void *lock) {
    struct thread *holder = self;
    if (!self->lock_count || self->locks[self->lock_count - 1].lock != lock)
        holder = find(self, lock) ? self : held_locks_holder(lock);
    if (!holder)
        return false;
    const struct held_lock *last = &holder->locks[holder->lock_count - 1];
    unsigned index = (unsigned)((last->lock == lock ? last : find(holder, lock)) - holder->locks);
    struct held_lock held = holder->locks[index];
    unsigned count = --holder->lock_count;
    for (; index < count && index + 1 < MOST_IN_ORDER; index++)
        holder->locks[index] = holder->locks[index + 1];
    if (index < count)
        put(holder, index, *last);
    if (count > LOCKSET_MOST_LISTED && plan_has(PLAN_CHECK))
        lockset_change(holder, held, false);
    return held.is_shared;
}

bool held_locks_remove(struct thread *self, const void *lock) {
    unsigned last = self->lock_count - 1;
    if (UNLIKELY(last >= LOCKSET_MOST_LISTED || self->locks[last].lock != lock))
        return remove_slowly(self, lock);
    self->lock_count = last;
    return self->locks[last].is_shared;
}
