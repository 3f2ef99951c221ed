// Condition variables. The waiters are the threads parked on one, so libc's state is never used.
#include <limits.h>

#include "runtime/base/run.h"
#include "runtime/choosers/script/moves.h"
#include "runtime/core/choose.h"
#include "runtime/core/clock.h"
#include "runtime/core/polling.h"
#include "runtime/core/queue.h"
#include "runtime/core/scheduler.h"
#include "runtime/core/wait.h"
#include "runtime/log/limit.h"
#include "runtime/models/libc/interpose.h"
#include "runtime/models/libc/peers.h"
#include "runtime/models/sync/layout.h"
#include "runtime/models/sync/mutex.h"
#include "runtime/observers/bugs/deadlock.h"
#include "runtime/observers/bugs/heap_errors.h"
#include "runtime/observers/races/sync.h"
#include "runtime/observers/races/vector_clock.h"
#include "runtime/processes/proxies.h"
#include "runtime/processes/shared_memory.h"

// The flag alone may be the poison of a freed block, on which libc would wait for ever.
static bool is_process_shared(const pthread_cond_t *cond) {
    return layout_read(cond, layouts.cond_is_shared) && shared_memory_find(cond);
}

static unsigned destroyers; // Threads that wait for the waiters of some condition to leave.

struct waiting {
    struct wait wait;
    bool is_signalled;
    bool relies_on_wake; // No process that we cannot see could signal when it began.
};

static bool must_look_again(void *state) {
    const struct waiting *waiting = state;
    return waiting->relies_on_wake && !peers_wake_by_name();
}

static bool is_signalled(void *state) {
    struct waiting *waiting = state;
    waiting->is_signalled |= waiting->wait.is_woken;
    return waiting->is_signalled || must_look_again(state);
}

static bool is_waiting(const struct task *task) {
    const struct waiting *waiting = task->wait->state;
    return task->wait->attempt == is_signalled && !waiting->is_signalled && !task->wait->is_woken;
}

// Walks the waiters that have not been signalled, from `task` = NULL.
static struct task *next_waiter(const pthread_cond_t *cond, struct task *task) {
    if (LIKELY(!task || !task->is_proxy)) {
        do
            task = queue_next_parked(cond, task);
        while (task && !is_waiting(task));
        if (task || LIKELY(!tasks.proxy_count))
            return task;
    }
    return proxy_next_sleeper(cond, task);
}

static void wake(struct task *task) {
    if (UNLIKELY(task->is_proxy)) {
        proxy_wake(task);
        return;
    }
    ((struct waiting *)task->wait->state)->is_signalled = true;
    wait_wake_task(task);
    queue_unpark(task); // Or each later signal would look at it again.
}

// POSIX lets a signal wake any waiter. In a run that has spent long on crowds, the oldest stands
// for all but the newest few.
static void wake_one(const struct task *self, const pthread_cond_t *cond) {
    static uint64_t looks;
    unsigned most = looks < CROWD_FREE_LOOKS ? UINT_MAX : CROWD_TASKS;
    struct options *waiters = options_begin();
    struct task *task = NULL;
    while (waiters->count <= most && (task = next_waiter(cond, task)))
        options_add(waiters, task->key);
    if (!waiters->count)
        return;
    looks += waiters->count > CROWD_TASKS ? waiters->count : 0;
    if (task && !task->is_proxy) {
        limit_reached_in_run(LIMIT_CROWDS);
        if (is_waiting(queue_oldest_parked(cond)))
            waiters->values[most] = queue_oldest_parked(cond)->key;
    }
    wake(task_by_key(waiters->values[choose(CHOICE_WAITER, choose_place(self), waiters)]));
}

// A wait that is over before it begins still lets go of the mutex, and a loop of them is a poll.
static OUT_OF_LINE void let_others_lock(struct task *self, const char *call) {
    struct point *point = scheduler_intend(self, __conzz_thread.position, call, OP_NONE, 0);
    scheduler_offer(self, polling_observe_yield(self, point) ? OFFER_YIELD : OFFER_TURN);
}

// We never see the signal of a process that is not scheduled, so a wait that one could end keeps
// returning spuriously instead.
static OUT_OF_LINE void share_wait(struct waiting *waiting) {
    struct wait *wait = &waiting->wait;
    wait->flags |= WAIT_AWAITS_WAKE;
    if (!peers_exist())
        return;
    wait->flags |= WAIT_FOR_PEERS;
    waiting->relies_on_wake = peers_wake_by_name();
    if (waiting->relies_on_wake)
        wait->is_ready = must_look_again;
    else if (wait->deadline_ns > virtual_clock.now_ns + NS_PER_MILLISECOND)
        wait->deadline_ns = virtual_clock.now_ns + NS_PER_MILLISECOND;
}

static int await(struct task *self, pthread_cond_t *cond, pthread_mutex_t *mutex, const char *call,
                 uint64_t deadline_ns) {
    wait_point_using(self, call, OP_WAIT, cond, cond);
    if (UNLIKELY(self->cancel_is_libcs))
        task_test_cancel(self);
    int result = mutex_release(self, mutex);
    if (result)
        return result;
    if (UNLIKELY(moves.is_listing))
        moves_add_unlock(self, mutex);

    bool was_over = deadline_ns <= virtual_clock.now_ns;
    struct waiting waiting = {.wait = {.call = call,
                                       .operation = OP_WAIT,
                                       .object = cond,
                                       .attempt = is_signalled,
                                       .state = &waiting,
                                       .deadline_ns = deadline_ns,
                                       .flags = WAIT_NO_POINT | WAIT_CANCELLABLE |
                                                WAIT_REPORTS_CANCEL | WAIT_NEVER_RESTARTS |
                                                WAIT_MAY_BE_SPURIOUS | WAIT_OUTLIVES_OBJECT}};
    if (UNLIKELY(is_process_shared(cond)))
        share_wait(&waiting);
    int error = wait_for(self, &waiting.wait);
    bool signalled = waiting.is_signalled || waiting.wait.is_woken;
    if (UNLIKELY(destroyers))
        wait_wake(&destroyers);
    if (signalled && error == ECANCELED)
        wake_one(self, cond); // A cancelled thread must not use up a signal.
    else if (signalled)
        sync_acquire(self, cond, EDGE_HAPPENS);
    else
        heap_errors_check(self, cond);

    if (UNLIKELY(was_over) && !plan_has(PLAN_FIRST_MODELS))
        let_others_lock(self, call);
    result = mutex_retake(self, mutex, call);
    if (error == ECANCELED)
        task_exit_cancelled(self);
    return !result && error == ETIMEDOUT && waiting.wait.deadline_ns == deadline_ns ? ETIMEDOUT
                                                                                    : result;
}

static int await_until(struct task *self, pthread_cond_t *cond, pthread_mutex_t *mutex,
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
    clockid_t clock =
        layout_read(cond, layouts.cond_is_monotonic) ? CLOCK_MONOTONIC : CLOCK_REALTIME;
    return await_until(self, cond, mutex, "pthread_cond_timedwait", clock, at);
}

INTERPOSE(int, pthread_cond_clockwait,
          (pthread_cond_t * cond, pthread_mutex_t *mutex, clockid_t clock,
           const struct timespec *at),
          (cond, mutex, clock, at)) {
    return await_until(self, cond, mutex, "pthread_cond_clockwait", clock, at);
}

static int notify(struct task *self, pthread_cond_t *cond, const char *call, bool wakes_all) {
    wait_point_using(self, call, OP_SIGNAL, cond, cond);
    if (UNLIKELY(plan_has(PLAN_DESCRIBE)))
        deadlock_note_signal(self, cond, !next_waiter(cond, NULL));
    if (next_waiter(cond, NULL)) {
        sync_release(self, cond, EDGE_HAPPENS);
        for (struct task *task; wakes_all && (task = next_waiter(cond, NULL));)
            wake(task);
        if (!wakes_all)
            wake_one(self, cond);
    } else {
        self->polling.idle_steps++;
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

INTERPOSE(int, pthread_cond_init,
          (pthread_cond_t *restrict cond, const pthread_condattr_t *restrict attributes),
          (cond, attributes)) {
    wait_point_remaking(self, "pthread_cond_init", cond);
    return REAL(pthread_cond_init)(cond, attributes);
}

static bool has_no_waiter(void *cond) { return !next_waiter(cond, NULL); }

static struct task *awaited_waiter(const struct wait *wait) {
    return next_waiter(wait->state, NULL);
}

// Like libc's, it returns only when every waiter has been woken.
INTERPOSE(int, pthread_cond_destroy, (pthread_cond_t * cond), (cond)) {
    wait_point_destroying(self, "pthread_cond_destroy", OP_FREE, cond, cond);
    if (has_no_waiter(cond) || plan_has(PLAN_FIRST_MODELS))
        return 0;
    destroyers++;
    wait_for(self, &(struct wait){.call = "pthread_cond_destroy",
                                  .operation = OP_JOIN,
                                  .object = &destroyers,
                                  .attempt = has_no_waiter,
                                  .state = cond,
                                  .deadline_ns = WAIT_NEVER,
                                  .flags = WAIT_NO_POINT,
                                  .blocker = awaited_waiter});
    destroyers--;
    return 0;
}
