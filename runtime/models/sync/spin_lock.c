// Spin locks, which park like any other lock.
#include "runtime/core/clock.h"
#include "runtime/core/queue.h"
#include "runtime/core/wait.h"
#include "runtime/models/libc/interpose.h"
#include "runtime/models/libc/peers.h"
#include "runtime/models/sync/lock_rules.h"
#include "runtime/observers/races/held_locks.h"
#include "runtime/observers/races/sync.h"
#include "runtime/processes/shared_memory.h"

static bool try_lock(void *lock) { return REAL(pthread_spin_trylock)(lock) == 0; }
static struct task *holder(const struct wait *wait) { return held_locks_holder(wait->object); }

INTERPOSE(int, pthread_spin_init, (pthread_spinlock_t * lock, int is_shared), (lock, is_shared)) {
    wait_point_remaking(self, "pthread_spin_init", (void *)lock);
    sync_forget((void *)lock);
    return REAL(pthread_spin_init)(lock, is_shared);
}

static bool is_free(pthread_spinlock_t *lock) {
    return try_lock((void *)lock) && REAL(pthread_spin_unlock)(lock) == 0;
}

INTERPOSE(int, pthread_spin_destroy, (pthread_spinlock_t * lock), (lock)) {
    wait_point_remaking(self, "pthread_spin_destroy", (void *)lock);
    if (!is_free(lock))
        lock_rules_check_destroy(self, (void *)lock);
    return REAL(pthread_spin_destroy)(lock);
}

INTERPOSE(int, pthread_spin_lock, (pthread_spinlock_t * lock), (lock)) {
    struct wait wait = {.call = "pthread_spin_lock",
                        .operation = OP_LOCK,
                        .object = (void *)lock,
                        .used = (void *)lock,
                        .attempt = try_lock,
                        .state = (void *)lock,
                        .deadline_ns = WAIT_NEVER,
                        .flags = WAIT_ONE_AT_A_TIME,
                        .blocker = holder};
    if (shared_memory_find(lock) && peers_exist())
        wait.flags |= WAIT_FOR_PEERS;
    wait_for(self, &wait);
    if (wait_may_be_passed_over(&wait))
        queue_exclude(wait.object);
    sync_lock(self, (void *)lock, false);
    return 0;
}

INTERPOSE(int, pthread_spin_trylock, (pthread_spinlock_t * lock), (lock)) {
    wait_point_using(self, "pthread_spin_trylock", OP_LOCK, (void *)lock, (void *)lock);
    if (!try_lock((void *)lock)) {
        wait_note_failure(self, (void *)lock);
        return EBUSY;
    }
    sync_lock(self, (void *)lock, false);
    return 0;
}

INTERPOSE(int, pthread_spin_unlock, (pthread_spinlock_t * lock), (lock)) {
    wait_point_using(self, "pthread_spin_unlock", OP_UNLOCK, (void *)lock, (void *)lock);
    if (UNLIKELY(!held_locks_find(self, (void *)lock)))
        lock_rules_check_unlock(self, (void *)lock, !is_free(lock));
    sync_unlock(self, (void *)lock);
    queue_wake_some((void *)lock);
    int result = REAL(pthread_spin_unlock)(lock);
    wait_point_after_release(self);
    return result;
}
