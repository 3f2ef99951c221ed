// POSIX semaphores, named or not. The count stays in libc's own object.
#include <semaphore.h>

#include "runtime/choosers/script/moves.h"
#include "runtime/core/clock.h"
#include "runtime/core/queue.h"
#include "runtime/core/wait.h"
#include "runtime/models/libc/interpose.h"
#include "runtime/models/libc/peers.h"
#include "runtime/models/sync/layout.h"
#include "runtime/models/sync/lock_rules.h"
#include "runtime/observers/races/sync.h"
#include "runtime/observers/races/vector_clock.h"

static bool is_outside(const sem_t *sem) {
    return layout_read(sem, layouts.semaphore_is_shared) && peers_exist();
}

static bool is_positive(void *sem) { return layout_read(sem, layouts.semaphore_value) > 0; }
static bool try_take(void *sem) { return is_positive(sem) && REAL(sem_trywait)(sem) == 0; }

static int take(struct task *self, const char *call, sem_t *sem, clockid_t clock,
                const struct timespec *at) {
    if ((at && !clock_is_valid(at)) || (clock != CLOCK_REALTIME && clock != CLOCK_MONOTONIC))
        return fail_with_errno(EINVAL);
    struct wait wait = {.call = call,
                        .operation = OP_WAIT,
                        .object = sem,
                        .used = sem,
                        .attempt = try_take,
                        .is_ready = is_positive,
                        .state = sem,
                        .deadline_ns = clock_deadline_at(clock, at),
                        .flags = WAIT_CANCELLABLE | WAIT_ONE_AT_A_TIME};
    wait.flags |= at ? WAIT_NEVER_RESTARTS : WAIT_INTERRUPTIBLE;
    if (is_outside(sem))
        wait.flags |= WAIT_FOR_PEERS;
    int error = wait_for(self, &wait);
    if (error)
        return fail_with_errno(error);
    if (wait.flags & WAIT_OUTSIDE)
        clock_catch_up();
    if (wait_may_be_passed_over(&wait))
        (is_positive(sem) ? queue_wake_some : queue_exclude)(sem);
    sync_acquire(self, sem, EDGE_HAPPENS);
    return 0;
}

INTERPOSE(int, sem_init, (sem_t * sem, int is_shared, unsigned value), (sem, is_shared, value)) {
    wait_point_remaking(self, "sem_init", sem);
    sync_forget(sem);
    return REAL(sem_init)(sem, is_shared, value);
}

INTERPOSE(int, sem_destroy, (sem_t * sem), (sem)) {
    wait_point_remaking(self, "sem_destroy", sem);
    if (!is_positive(sem))
        lock_rules_check_waiters(self, sem);
    return REAL(sem_destroy)(sem);
}

INTERPOSE(int, sem_wait, (sem_t * sem), (sem)) {
    return take(self, "sem_wait", sem, CLOCK_REALTIME, NULL);
}

INTERPOSE(int, sem_timedwait, (sem_t * sem, const struct timespec *at), (sem, at)) {
    return take(self, "sem_timedwait", sem, CLOCK_REALTIME, at);
}

INTERPOSE(int, sem_clockwait, (sem_t * sem, clockid_t clock, const struct timespec *at),
          (sem, clock, at)) {
    return take(self, "sem_clockwait", sem, clock, at);
}

INTERPOSE(int, sem_trywait, (sem_t * sem), (sem)) {
    wait_point_using(self, "sem_trywait", OP_WAIT, sem, sem);
    if (try_take(sem)) {
        sync_acquire(self, sem, EDGE_HAPPENS);
        return 0;
    }
    wait_note_failure(self, sem);
    if (is_outside(sem))
        peers_note_poll(self, "sem_trywait", WAIT_FOR_PEERS);
    return fail_with_errno(EAGAIN);
}

INTERPOSE(int, sem_post, (sem_t * sem), (sem)) {
    wait_point_using(self, "sem_post", OP_SIGNAL, sem, sem);
    if (UNLIKELY(moves.is_listing) && !is_positive(sem))
        moves_flag_last(MOVE_ON_CLOSED);
    sync_release(self, sem, EDGE_HAPPENS);
    queue_wake_some(sem);
    int result = REAL(sem_post)(sem);
    if (UNLIKELY(outside.has_peers) && layout_read(sem, layouts.semaphore_is_shared))
        outside_stir(STIR_KERNEL); // A named one lies in a mapping of libc's.
    wait_point_after_release(self);
    return result;
}

INTERPOSE(int, sem_getvalue, (sem_t * sem, int *value), (sem, value)) {
    wait_point_using(self, "sem_getvalue", OP_WAIT, sem, sem);
    sync_acquire(self, sem, EDGE_HAPPENS);
    return REAL(sem_getvalue)(sem, value);
}
