// Read-write locks. The state is libc's own, as with mutexes.
#include "runtime/core/clock.h"
#include "runtime/core/queue.h"
#include "runtime/core/wait.h"
#include "runtime/models/libc/interpose.h"
#include "runtime/models/libc/peers.h"
#include "runtime/models/sync/layout.h"
#include "runtime/models/sync/lock_rules.h"
#include "runtime/observers/races/held_locks.h"
#include "runtime/observers/races/sync.h"
#include "runtime/processes/shared_memory.h"

struct locking {
    struct task *self;
    pthread_rwlock_t *lock;
    bool is_shared;
    int result;
};

static int writer_of(const pthread_rwlock_t *lock) {
    return (int)layout_read(lock, layouts.rwlock_writer);
}

// Where writers are preferred, a new reader queues behind one that waits.
static struct task *waiting_writer(const pthread_rwlock_t *lock) {
    if (lock->__data.__flags != PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP)
        return NULL;
    for (struct task *task = NULL; (task = queue_next_parked(lock, task));)
        if (task->state == TASK_BLOCKED && task->wait->operation == OP_LOCK)
            return task;
    return NULL;
}

static struct task *blocker_of(const struct wait *wait) {
    const struct locking *locking = wait->state;
    int writer = writer_of(locking->lock);
    if (writer == locking->self->carrier.tid)
        return NULL; // That is EDEADLK.
    return locking->is_shared && !writer ? waiting_writer(locking->lock)
                                         : held_locks_holder(locking->lock);
}

static int try_lock(struct task *self, pthread_rwlock_t *lock, bool is_shared) {
    if (is_shared && waiting_writer(lock))
        return EBUSY;
    int result =
        is_shared ? REAL(pthread_rwlock_tryrdlock)(lock) : REAL(pthread_rwlock_trywrlock)(lock);
    if (result == 0)
        sync_lock(self, lock, is_shared);
    return result;
}

static bool attempt(void *state) {
    struct locking *locking = state;
    bool is_own = writer_of(locking->lock) == locking->self->carrier.tid;
    locking->result = is_own ? EDEADLK : try_lock(locking->self, locking->lock, locking->is_shared);
    return locking->result != EBUSY;
}

static int take(struct task *self, pthread_rwlock_t *lock, bool is_shared, clockid_t clock,
                const struct timespec *at) {
    if (at && (!clock_is_valid(at) || (clock != CLOCK_REALTIME && clock != CLOCK_MONOTONIC)))
        return EINVAL;
    bool is_shared_outside =
        layout_read(lock, layouts.rwlock_is_shared) && shared_memory_find(lock) && peers_exist();
    struct locking locking = {.self = self, .lock = lock, .is_shared = is_shared};
    struct wait wait = {.call = is_shared ? "pthread_rwlock_rdlock" : "pthread_rwlock_wrlock",
                        .operation = is_shared ? OP_LOCK_SHARED : OP_LOCK,
                        .object = lock,
                        .used = lock,
                        .attempt = attempt,
                        .state = &locking,
                        .deadline_ns = clock_deadline_at(clock, at),
                        .flags = is_shared_outside ? WAIT_FOR_PEERS : 0,
                        .blocker = blocker_of};
    int error = wait_for(self, &wait);
    if (error)
        wait_wake(lock); // Readers may have queued behind this writer.
    return error ? error : locking.result;
}

static int try_once(struct task *self, pthread_rwlock_t *lock, bool is_shared) {
    wait_point_using(self, is_shared ? "pthread_rwlock_tryrdlock" : "pthread_rwlock_trywrlock",
                     is_shared ? OP_LOCK_SHARED : OP_LOCK, lock, lock);
    int result = try_lock(self, lock, is_shared);
    if (result == EBUSY)
        wait_note_failure(self, lock);
    return result;
}

#define RWLOCK_CALLS(mode, is_shared)                                                              \
    INTERPOSE(int, pthread_rwlock_##mode, (pthread_rwlock_t * lock), (lock)) {                     \
        return take(self, lock, is_shared, CLOCK_REALTIME, NULL);                                  \
    }                                                                                              \
    INTERPOSE(int, pthread_rwlock_try##mode, (pthread_rwlock_t * lock), (lock)) {                  \
        return try_once(self, lock, is_shared);                                                    \
    }                                                                                              \
    INTERPOSE(int, pthread_rwlock_timed##mode,                                                     \
              (pthread_rwlock_t * lock, const struct timespec *at), (lock, at)) {                  \
        return take(self, lock, is_shared, CLOCK_REALTIME, at);                                    \
    }                                                                                              \
    INTERPOSE(int, pthread_rwlock_clock##mode,                                                     \
              (pthread_rwlock_t * lock, clockid_t clock, const struct timespec *at),               \
              (lock, clock, at)) {                                                                 \
        return take(self, lock, is_shared, clock, at);                                             \
    }

RWLOCK_CALLS(rdlock, true)
RWLOCK_CALLS(wrlock, false)

static bool is_free(pthread_rwlock_t *lock) {
    return REAL(pthread_rwlock_trywrlock)(lock) == 0 && REAL(pthread_rwlock_unlock)(lock) == 0;
}

INTERPOSE(int, pthread_rwlock_init,
          (pthread_rwlock_t *restrict lock, const pthread_rwlockattr_t *restrict attributes),
          (lock, attributes)) {
    wait_point_remaking(self, "pthread_rwlock_init", lock);
    sync_forget(lock);
    return REAL(pthread_rwlock_init)(lock, attributes);
}

INTERPOSE(int, pthread_rwlock_destroy, (pthread_rwlock_t * lock), (lock)) {
    wait_point_remaking(self, "pthread_rwlock_destroy", lock);
    if (!is_free(lock))
        lock_rules_check_destroy(self, lock);
    return REAL(pthread_rwlock_destroy)(lock);
}

INTERPOSE(int, pthread_rwlock_unlock, (pthread_rwlock_t * lock), (lock)) {
    wait_point_using(self, "pthread_rwlock_unlock", OP_UNLOCK, lock, lock);
    if (UNLIKELY(!held_locks_find(self, lock)))
        lock_rules_check_unlock(self, lock, !is_free(lock));
    int result = REAL(pthread_rwlock_unlock)(lock);
    sync_unlock(self, lock);
    wait_wake(lock);
    wait_point_after_release(self);
    return result;
}
