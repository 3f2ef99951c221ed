#include "runtime/interpose/annotations.h"

#include "runtime/base/arena.h"
#include "runtime/check/sync.h"
#include "runtime/interpose/interpose.h"

// Flags of the __tsan_mutex calls.
enum {
    READ_LOCK = 1 << 3,
    TRY_LOCK_FAILED = 1 << 5,
    RECURSIVE_LOCK = 1 << 6,
    RECURSIVE_UNLOCK = 1 << 7
};

static struct range {
    uintptr_t start;
    size_t size;
} * benign;
static unsigned benign_count, benign_capacity;

static struct table ignore_depths; // By thread.

bool annotations_excuse(const struct thread *thread, uintptr_t address) {
    const struct table_slot *depth = table_find(&ignore_depths, (uintptr_t)thread);
    if (depth && depth->number > 0)
        return true;
    for (unsigned i = 0; i < benign_count; i++)
        if (address - benign[i].start < benign[i].size)
            return true;
    return false;
}

static void ignore(const struct thread *self, int change) {
    uint64_t *depth = &table_slot(&ignore_depths, (uintptr_t)self)->number;
    if (change > 0 || *depth > 0)
        *depth += (uint64_t)change;
}

static void add_benign(const void *address, size_t size) {
    benign = arena_grow(benign, sizeof *benign, &benign_capacity, benign_count + 1);
    benign[benign_count++] = (struct range){(uintptr_t)address, size};
}

static unsigned times_held(const struct thread *self, const void *lock) {
    unsigned count = 0;
    for (unsigned i = 0; i < self->lock_count; i++)
        count += self->locks[i].lock == lock;
    return count;
}

static void locked(struct thread *self, const void *lock, unsigned flags, int depth) {
    ignore(self, -1);
    if (flags & TRY_LOCK_FAILED)
        return;
    for (int left = flags & RECURSIVE_LOCK ? depth : 1; left > 0; left--)
        sync_lock(self, lock, flags & READ_LOCK);
}

// Exports `function`, which runs `action` inside the runtime and is otherwise a no-op.
#define ANNOTATION(function, parameters, action)                                                   \
    EXPORT void function parameters {                                                              \
        struct thread *self = runtime_enter();                                                     \
        if (!self)                                                                                 \
            return;                                                                                \
        action;                                                                                    \
        runtime_leave_quietly(self);                                                               \
    }

#define UNUSED __attribute__((unused))
#define PLACE UNUSED const char *file, UNUSED int line
#define MUTEX UNUSED void *lock, UNUSED unsigned flags

ANNOTATION(__tsan_acquire, (void *object), sync_acquire(self, object, EDGE_HAPPENS))
ANNOTATION(__tsan_release, (void *object), sync_release(self, object, EDGE_HAPPENS))
ANNOTATION(__tsan_ignore_thread_begin, (void), ignore(self, 1))
ANNOTATION(__tsan_ignore_thread_end, (void), ignore(self, -1))

// What a lock does inside itself is not checked.
ANNOTATION(__tsan_mutex_create, (MUTEX), sync_forget(lock))
ANNOTATION(__tsan_mutex_pre_lock, (MUTEX), ignore(self, 1))
ANNOTATION(__tsan_mutex_post_lock, (MUTEX, int depth), locked(self, lock, flags, depth))
ANNOTATION(__tsan_mutex_post_unlock, (MUTEX), ignore(self, -1))
ANNOTATION(__tsan_mutex_pre_signal, (MUTEX), ignore(self, 1))
ANNOTATION(__tsan_mutex_post_signal, (MUTEX), ignore(self, -1))
ANNOTATION(__tsan_mutex_pre_divert, (MUTEX), ignore(self, -1))
ANNOTATION(__tsan_mutex_post_divert, (MUTEX), ignore(self, 1))

// Returns how many levels of a recursive lock it gave up.
EXPORT int __tsan_mutex_pre_unlock(void *lock, unsigned flags) {
    struct thread *self = runtime_enter();
    if (!self)
        return 0;
    unsigned depth = flags & RECURSIVE_UNLOCK ? times_held(self, lock) : 1;
    for (unsigned i = 0; i < depth; i++)
        sync_unlock(self, lock);
    ignore(self, 1);
    runtime_leave_quietly(self);
    return (int)depth;
}

ANNOTATION(AnnotateHappensBefore, (PLACE, void *object), sync_release(self, object, EDGE_HAPPENS))
ANNOTATION(AnnotateHappensAfter, (PLACE, void *object), sync_acquire(self, object, EDGE_HAPPENS))
ANNOTATION(AnnotateRWLockCreate, (PLACE, void *lock), sync_forget(lock))
ANNOTATION(AnnotateRWLockAcquired, (PLACE, void *lock, long writes), sync_lock(self, lock, !writes))
ANNOTATION(AnnotateRWLockReleased, (PLACE, void *lock), sync_unlock(self, lock))
ANNOTATION(AnnotateBenignRace, (PLACE, void *address), add_benign(address, 1))
ANNOTATION(AnnotateBenignRaceSized, (PLACE, void *address, size_t size), add_benign(address, size))
ANNOTATION(AnnotateIgnoreReadsBegin, (PLACE), ignore(self, 1))
ANNOTATION(AnnotateIgnoreReadsEnd, (PLACE), ignore(self, -1))
ANNOTATION(AnnotateIgnoreWritesBegin, (PLACE), ignore(self, 1))
ANNOTATION(AnnotateIgnoreWritesEnd, (PLACE), ignore(self, -1))
