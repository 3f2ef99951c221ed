// Condition variables. The waiters are the threads parked on one, so libc's state is never used.
#include <limits.h>

#include "runtime/check/sync.h"
#include "runtime/heap/heap.h"
#include "runtime/interpose/interpose.h"
#include "runtime/interpose/mutex.h"
#include "runtime/interpose/peers.h"
#include "runtime/interpose/system/mapping.h"
#include "runtime/report/limit.h"
#include "runtime/schedule/clock.h"
#include "runtime/schedule/queue.h"

// Bits of glibc's __wrefs, where pthread_cond_init keeps the attributes.
enum { COND_PROCESS_SHARED = 1, COND_MONOTONIC = 2 };

// The flag alone may be the poison of a freed block, on which libc would wait for ever.
static bool is_process_shared(const pthread_cond_t *cond) {
    return (cond->__data.__wrefs & COND_PROCESS_SHARED) && mapping_is_shared(cond);
}

static bool is_signalled(void *flag) { return *(bool *)flag; }

// Walks the waiters that have not been signalled, from `thread` = NULL.
static bool is_waiting(const struct thread *thread) {
    return thread->wait->attempt == is_signalled && !*(bool *)thread->wait->state;
}

static struct thread *next_waiter(const pthread_cond_t *cond, struct thread *thread) {
    do
        thread = queue_next_parked(cond, thread);
    while (thread && !is_waiting(thread));
    return thread;
}

static void wake(struct thread *thread) {
    *(bool *)thread->wait->state = true;
    wait_wake_thread(thread);
    queue_unpark(thread); // Or each later signal would look at it again.
}

// POSIX lets a signal wake any waiter, so the plan picks. In a run that has spent long on crowds,
// the oldest stands for all but the newest few.
static void wake_one(const struct thread *self, const pthread_cond_t *cond) {
    static uint64_t looks;
    unsigned waiters = 0, most = looks < CROWD_FREE_LOOKS ? UINT_MAX : CROWD_THREADS;
    struct thread *thread = NULL;
    while (waiters <= most && (thread = next_waiter(cond, thread)))
        waiters++;
    if (!waiters)
        return;
    looks += waiters > CROWD_THREADS ? waiters : 0;
    if (thread)
        limit_reached_in_run(LIMIT_CROWDS);
    unsigned chosen = wait_choose(self, waiters);
    if (chosen == most && is_waiting(queue_oldest_parked(cond))) {
        wake(queue_oldest_parked(cond));
        return;
    }
    for (thread = next_waiter(cond, NULL); chosen--;)
        thread = next_waiter(cond, thread);
    wake(thread);
}

static int await(struct thread *self, pthread_cond_t *cond, pthread_mutex_t *mutex,
                 const char *call, uint64_t deadline_ns) {
    wait_point(self, call, OP_WAIT, cond);
    int result = mutex_release(self, mutex);
    if (result)
        return result;

    bool signalled = false;
    struct wait wait = {.call = call,
                        .operation = OP_WAIT,
                        .object = cond,
                        .attempt = is_signalled,
                        .state = &signalled,
                        .deadline_ns = deadline_ns,
                        .flags = WAIT_NO_POINT | WAIT_CANCELLABLE | WAIT_REPORTS_CANCEL |
                                 WAIT_NEVER_RESTARTS | WAIT_MAY_BE_SPURIOUS | WAIT_OUTLIVES_OBJECT};
    // We never see another process's signal, so such a wait keeps returning spuriously instead.
    if (is_process_shared(cond) && peers_exist()) {
        wait.flags |= WAIT_OUTSIDE;
        if (deadline_ns > clock_now_ns + NS_PER_MILLISECOND)
            wait.deadline_ns = clock_now_ns + NS_PER_MILLISECOND;
    }
    int error = wait_for(self, &wait);
    if (signalled && error == ECANCELED)
        wake_one(self, cond); // A cancelled thread must not use up a signal.
    else if (signalled)
        sync_acquire(self, cond, EDGE_HAPPENS);
    else
        heap_check_object(self, cond);

    result = mutex_retake(self, mutex, call);
    if (error == ECANCELED)
        thread_exit_cancelled(self);
    return !result && error == ETIMEDOUT && wait.deadline_ns == deadline_ns ? ETIMEDOUT : result;
}

static int await_until(struct thread *self, pthread_cond_t *cond, pthread_mutex_t *mutex,
                       const char *call, clockid_t clock, const struct timespec *at) {
    if (!clock_is_valid(at) || (clock != CLOCK_REALTIME && clock != CLOCK_MONOTONIC))
        return EINVAL;
    return await(self, cond, mutex, call, clock_deadline_at(clock, at));
}

INTERPOSE(int, pthread_cond_wait, (pthread_cond_t * cond, pthread_mutex_t *mutex), (cond, mutex)) {
    return await(self, cond, mutex, "pthread_cond_wait", WAIT_NEVER);
}

INTERPOSE(int, pthread_cond_timedwait,
          (pthread_cond_t * cond, pthread_mutex_t *mutex, const struct timespec *at),
          (cond, mutex, at)) {
    clockid_t clock = cond->__data.__wrefs & COND_MONOTONIC ? CLOCK_MONOTONIC : CLOCK_REALTIME;
    return await_until(self, cond, mutex, "pthread_cond_timedwait", clock, at);
}

INTERPOSE(int, pthread_cond_clockwait,
          (pthread_cond_t * cond, pthread_mutex_t *mutex, clockid_t clock,
           const struct timespec *at),
          (cond, mutex, clock, at)) {
    return await_until(self, cond, mutex, "pthread_cond_clockwait", clock, at);
}

static int notify(struct thread *self, pthread_cond_t *cond, const char *call, bool wakes_all) {
    wait_point(self, call, OP_SIGNAL, cond);
    if (next_waiter(cond, NULL)) {
        sync_release(self, cond, EDGE_HAPPENS);
        for (struct thread *thread; wakes_all && (thread = next_waiter(cond, NULL));)
            wake(thread);
        if (!wakes_all)
            wake_one(self, cond);
    }
    // An uninstrumented process may be waiting too.
    return is_process_shared(cond) ? REAL(pthread_cond_broadcast)(cond) : 0;
}

INTERPOSE(int, pthread_cond_signal, (pthread_cond_t * cond), (cond)) {
    return notify(self, cond, "pthread_cond_signal", false);
}

INTERPOSE(int, pthread_cond_broadcast, (pthread_cond_t * cond), (cond)) {
    return notify(self, cond, "pthread_cond_broadcast", true);
}

// libc would wait for waiters that it knows of, and it knows of none.
INTERPOSE(int, pthread_cond_destroy, (pthread_cond_t * cond), (cond)) {
    wait_point(self, "pthread_cond_destroy", OP_FREE, cond);
    return 0;
}
