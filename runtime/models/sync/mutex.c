// Mutexes. The state is libc's own, so every type and error code behaves as it does natively.
#include "runtime/models/sync/mutex.h"

#include <linux/futex.h>

#include "runtime/base/run.h"
#include "runtime/core/clock.h"
#include "runtime/core/queue.h"
#include "runtime/core/wait.h"
#include "runtime/models/libc/interpose.h"
#include "runtime/models/libc/peers.h"
#include "runtime/models/sync/lock_rules.h"
#include "runtime/observers/bugs/misuse.h"
#include "runtime/observers/races/held_locks.h"
#include "runtime/observers/races/sync.h"
#include "runtime/processes/proxies.h"
#include "runtime/processes/shared_memory.h"

// Bits of glibc's __kind, which its static initialisers have made part of the ABI.
enum { KIND_TYPE = 3, KIND_ROBUST = 16, KIND_PROCESS_SHARED = 128, KIND_DESTROYED = -1 };
enum { KIND_NEVER_ELIDED = 512 }; // What asking for PTHREAD_MUTEX_NORMAL gives.

struct locking {
    struct task *self;
    pthread_mutex_t *mutex;
    int result;
};

static int type_of(const pthread_mutex_t *mutex) { return mutex->__data.__kind & KIND_TYPE; }

static bool is_robust(const pthread_mutex_t *mutex) { return mutex->__data.__kind & KIND_ROBUST; }

static struct task *owner_of(const struct wait *wait) {
    const struct locking *locking = wait->state;
    const pthread_mutex_t *mutex = locking->mutex;
    struct task *owner = mutex->__data.__lock ? held_locks_holder(mutex) : NULL;
    if (UNLIKELY(tasks.proxy_count) && (!owner || owner->has_vanished) && mutex->__data.__lock &&
        shared_memory_find(mutex))
        return proxy_by_tid(mutex->__data.__owner);
    if (owner == locking->self &&
        (type_of(mutex) == PTHREAD_MUTEX_RECURSIVE || type_of(mutex) == PTHREAD_MUTEX_ERRORCHECK))
        return NULL;
    return owner && owner->state == TASK_ENDED && is_robust(mutex) ? NULL : owner;
}

// Returns what an attempt on a robust mutex comes to, whose owner may have ended.
static OUT_OF_LINE int inherit(pthread_mutex_t *mutex, int result) {
    struct task *owner = held_locks_holder(mutex);
    if (!owner || owner->state != TASK_ENDED ||
        (result == EBUSY && owner->has_vanished && shared_memory_find(mutex)))
        return result;
    if (result == EBUSY) // The kernel tells libc in a moment, when the owner has left it.
        result = REAL(pthread_mutex_lock)(mutex);
    sync_unlock(owner, mutex);
    return result;
}

// What libc does to a default mutex for which no thread waits in the kernel, without its dispatch.
static bool swap_plainly(pthread_mutex_t *mutex, int from, int to) {
    return mutex->__data.__kind == PTHREAD_MUTEX_NORMAL &&
           __atomic_compare_exchange_n(&mutex->__data.__lock, &from, to, false, __ATOMIC_ACQ_REL,
                                       __ATOMIC_RELAXED);
}

static int take(const struct task *self, pthread_mutex_t *mutex) {
    if (LIKELY(swap_plainly(mutex, 0, 1))) {
        mutex->__data.__owner = self->carrier.tid;
        mutex->__data.__nusers++;
        return 0;
    }
    if (mutex->__data.__kind == KIND_DESTROYED)
        misuse_report(self, MISUSE_USE_OF_DESTROYED, mutex, NULL);
    int result = REAL(pthread_mutex_trylock)(mutex);
    return is_robust(mutex) ? inherit(mutex, result) : result;
}

static int give_up(pthread_mutex_t *mutex) {
    if (LIKELY(mutex->__data.__kind == PTHREAD_MUTEX_NORMAL)) {
        mutex->__data.__owner = 0;
        mutex->__data.__nusers--;
        if (LIKELY(swap_plainly(mutex, 1, 0)))
            return 0;
        mutex->__data.__nusers++;
    }
    return REAL(pthread_mutex_unlock)(mutex);
}

static int try_lock(struct task *self, pthread_mutex_t *mutex) {
    int result = take(self, mutex);
    if (result == 0 || result == EOWNERDEAD) {
        sync_lock(self, mutex, false);
        queue_exclude(mutex);
    }
    return result;
}

static bool attempt(void *state) {
    struct locking *locking = state;
    locking->result = try_lock(locking->self, locking->mutex);
    if (locking->result == EBUSY && type_of(locking->mutex) == PTHREAD_MUTEX_ERRORCHECK &&
        locking->mutex->__data.__owner == locking->self->carrier.tid)
        locking->result = EDEADLK;
    return locking->result != EBUSY;
}

static bool is_shared_outside(const pthread_mutex_t *mutex) {
    return (mutex->__data.__kind & KIND_PROCESS_SHARED) && shared_memory_find(mutex) &&
           peers_exist();
}

// The kernel takes a dead owner's id out of a robust mutex.
static bool is_free(void *state) {
    return !(((const struct locking *)state)->mutex->__data.__lock & FUTEX_TID_MASK);
}

static struct wait wait_to_lock(struct locking *locking, const char *call, uint64_t deadline_ns,
                                unsigned flags) {
    return (struct wait){.call = call,
                         .operation = OP_LOCK,
                         .object = locking->mutex,
                         .used = locking->mutex,
                         .attempt = attempt,
                         .state = locking,
                         .deadline_ns = deadline_ns,
                         .flags = flags | WAIT_ONE_AT_A_TIME,
                         .blocker = owner_of};
}

static OUT_OF_LINE int lock(struct task *self, pthread_mutex_t *mutex, const char *call,
                            uint64_t deadline_ns, unsigned flags) {
    struct locking locking = {.self = self, .mutex = mutex};
    struct wait wait = wait_to_lock(&locking, call, deadline_ns,
                                    flags | (is_shared_outside(mutex) ? WAIT_FOR_PEERS : 0U));
    if (!plan_has(PLAN_FIRST_MODELS))
        wait.is_ready = is_free;
    int error = wait_for(self, &wait);
    return error ? error : locking.result;
}

static int lock_until(struct task *self, pthread_mutex_t *mutex, const char *call, clockid_t clock,
                      const struct timespec *at) {
    if (clock != CLOCK_REALTIME && clock != CLOCK_MONOTONIC)
        return EINVAL;
    // A bad time is an error only if the call has to wait.
    bool is_valid = clock_is_valid(at);
    int result = lock(self, mutex, call, is_valid ? clock_deadline_at(clock, at) : 1, 0);
    return result == ETIMEDOUT && !is_valid ? EINVAL : result;
}

int mutex_retake(struct task *self, pthread_mutex_t *mutex, const char *call) {
    bool was_disabled = self->cancel_disabled;
    self->cancel_disabled = true;
    int result = lock(self, mutex, call, WAIT_NEVER, run_is_exhaustive() ? 0 : WAIT_NO_POINT);
    self->cancel_disabled = was_disabled;
    return result;
}

int mutex_try(struct task *self, pthread_mutex_t *mutex) { return try_lock(self, mutex); }

int mutex_release(struct task *self, pthread_mutex_t *mutex) {
    int kind = mutex->__data.__kind; // POSIX says what the other kinds do for a stranger.
    if (LIKELY(kind == PTHREAD_MUTEX_NORMAL || kind == PTHREAD_MUTEX_ADAPTIVE_NP ||
               kind == KIND_NEVER_ELIDED))
        lock_rules_check_unlock(self, mutex, mutex->__data.__lock);
    int result = give_up(mutex);
    if (result == 0) {
        sync_unlock(self, mutex);
        queue_wake_some(mutex);
        if (UNLIKELY(kind & KIND_PROCESS_SHARED))
            outside_stir(STIR_MEMORY);
    }
    return result;
}

INTERPOSE(int, pthread_mutex_init, (pthread_mutex_t * mutex, const pthread_mutexattr_t *attributes),
          (mutex, attributes)) {
    wait_point_remaking(self, "pthread_mutex_init", mutex);
    // A forked child may start afresh with a mutex that it inherited locked.
    struct task *holder = mutex->__data.__lock == 1 ? held_locks_holder(mutex) : NULL;
    if (holder)
        sync_unlock(holder, mutex);
    sync_forget(mutex);
    return REAL(pthread_mutex_init)(mutex, attributes);
}

FLATTENED INTERPOSE(int, pthread_mutex_lock, (pthread_mutex_t * mutex), (mutex)) {
    const char *call = "pthread_mutex_lock";
    if (UNLIKELY(mutex->__data.__lock || (mutex->__data.__kind & ~KIND_TYPE)))
        return lock(self, mutex, call, WAIT_NEVER, 0);
    struct locking locking = {.self = self, .mutex = mutex};
    struct wait wait = wait_to_lock(&locking, call, WAIT_NEVER, 0);
    bool is_taken = wait_begin(self, &wait, false) && try_lock(self, mutex) == 0;
    int error = wait_end(self, &wait, is_taken);
    return error ? error : locking.result;
}

INTERPOSE(int, pthread_mutex_timedlock, (pthread_mutex_t * mutex, const struct timespec *at),
          (mutex, at)) {
    return lock_until(self, mutex, "pthread_mutex_timedlock", CLOCK_REALTIME, at);
}

INTERPOSE(int, pthread_mutex_clocklock,
          (pthread_mutex_t * mutex, clockid_t clock, const struct timespec *at),
          (mutex, clock, at)) {
    return lock_until(self, mutex, "pthread_mutex_clocklock", clock, at);
}

INTERPOSE(int, pthread_mutex_trylock, (pthread_mutex_t * mutex), (mutex)) {
    wait_point_using(self, "pthread_mutex_trylock", OP_LOCK, mutex, mutex);
    int result = try_lock(self, mutex);
    if (result == EBUSY)
        wait_note_failure(self, mutex);
    return result;
}

FLATTENED INTERPOSE(int, pthread_mutex_unlock, (pthread_mutex_t * mutex), (mutex)) {
    wait_point_using(self, "pthread_mutex_unlock", OP_UNLOCK, mutex, mutex);
    int result = mutex_release(self, mutex);
    wait_point_after_release(self);
    return result;
}

INTERPOSE(int, pthread_mutex_destroy, (pthread_mutex_t * mutex), (mutex)) {
    wait_point_destroying(self, "pthread_mutex_destroy", OP_FREE, mutex, mutex);
    if (mutex->__data.__lock && !(mutex->__data.__kind & (KIND_ROBUST | KIND_PROCESS_SHARED)))
        lock_rules_check_destroy(self, mutex);
    return REAL(pthread_mutex_destroy)(mutex);
}
