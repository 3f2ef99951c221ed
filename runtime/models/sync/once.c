// One-time initialisation: pthread_once, and the guards of C++ static locals.
#include "runtime/base/raw_syscall.h"
#include "runtime/base/run.h"
#include "runtime/choosers/script/moves.h"
#include "runtime/core/clock.h"
#include "runtime/core/turn.h"
#include "runtime/core/wait.h"
#include "runtime/models/weak/atomics.h"
#include "runtime/observers/races/sync.h"
#include "runtime/observers/races/vector_clock.h"
#include "runtime/program/real.h"

enum { ONCE_NEW = 0, ONCE_RUNNING = 1, ONCE_DONE = 2 }; // As libc has them.

// The C++ ABI fixes the first byte, which compiled code tests itself. The rest is ours.
struct guard {
    _Atomic uint8_t is_done, is_running;
};

static struct table initialisers; // From a control word to the thread that runs its routine.

static struct task *initialiser_of(const void *control) {
    const struct table_slot *slot = table_find(&initialisers, (uintptr_t)control);
    return slot ? slot->pointer : NULL;
}

static struct task *blocker(const struct wait *wait) { return initialiser_of(wait->object); }

static void await_turn(struct task *self, const char *call, void *control, wait_attempt *attempt) {
    struct wait wait = {.call = call,
                        .operation = OP_LOCK,
                        .object = control,
                        .attempt = attempt,
                        .state = control,
                        .deadline_ns = WAIT_NEVER,
                        .blocker = blocker};
    wait_for(self, &wait);
}

static void begin(struct task *self, const void *control) {
    table_slot(&initialisers, (uintptr_t)control)->pointer = self;
}

static void finish(struct task *self, const void *control) {
    table_slot(&initialisers, (uintptr_t)control)->pointer = NULL;
    if (UNLIKELY(moves.is_listing))
        moves_add_unlock(self, control);
    sync_release(self, control, EDGE_FORCED);
    wait_wake(control);
}

static bool is_live(const struct task *task) {
    return task && task->live_index < tasks.live.count &&
           tasks.live.items[task->live_index] == task;
}

// After a fork, libc starts again what a lost thread had begun.
static bool once_is_free(void *once) {
    return !(*(pthread_once_t *)once & ONCE_RUNNING) || !is_live(initialiser_of(once));
}

struct once_run {
    pthread_once_t *once;
    int outcome;
};

// Also runs when an exception or a cancellation unwinds the routine.
static void end_once(const struct once_run *run) {
    struct task *self = runtime_enter();
    *run->once = run->outcome;
    if (self) {
        finish(self, run->once);
        runtime_leave_quietly(self);
    }
}

EXPORT int pthread_once(pthread_once_t *once, void (*routine)(void)) {
    struct task *self = runtime_enter();
    if (!self)
        return REAL(pthread_once)(once, routine);
    if (*once != ONCE_DONE || run_is_exhaustive())
        await_turn(self, "pthread_once", once, once_is_free);
    sync_acquire(self, once, EDGE_FORCED);
    if (*once == ONCE_DONE) {
        runtime_leave(self);
        return 0;
    }
    *once = ONCE_RUNNING;
    begin(self, once);
    __attribute__((cleanup(end_once))) struct once_run run = {once, ONCE_NEW};
    runtime_leave(self);
    routine();
    run.outcome = ONCE_DONE;
    return 0;
}

static bool try_claim(void *guard) {
    return !atomic_exchange(&((struct guard *)guard)->is_running, 1);
}

// Never forwards: the C++ library may have been loaded where dlsym() cannot see it.
EXPORT int __cxa_guard_acquire(struct guard *guard) {
    struct task *self = runtime_enter();
    if (self)
        await_turn(self, "__cxa_guard_acquire", guard, try_claim);
    else
        while (!try_claim(guard))
            RAW_SYSCALL(SYS_nanosleep, &(struct timespec){.tv_nsec = 100000});
    bool is_done = guard->is_done;
    if (is_done)
        guard->is_running = 0;
    if (self) {
        sync_acquire(self, guard, EDGE_FORCED);
        if (!is_done)
            begin(self, guard);
        runtime_leave(self);
    }
    return !is_done;
}

static void end_guard(struct guard *guard, bool is_done) {
    struct task *self = runtime_enter();
    if (self && this_run.keeps_stores)
        atomics_release_byte(self, guard);
    guard->is_done = is_done;
    guard->is_running = 0;
    if (!self)
        return;
    // Pairs with the acquire load by which compiled code skips the guard.
    sync_atomic(&(struct access){.task = self,
                                 .address = (uintptr_t)guard,
                                 .size = 1,
                                 .position = self->carrier.hooks->position},
                ABI_RELEASE, false, true, NULL);
    finish(self, guard);
    runtime_leave(self);
}

EXPORT void __cxa_guard_release(struct guard *guard) { end_guard(guard, true); }
EXPORT void __cxa_guard_abort(struct guard *guard) { end_guard(guard, false); }
