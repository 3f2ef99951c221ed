// Creating, joining and cancelling threads.
//
// To libc every thread is joinable, and none is ever cancelled: we reap the detached ones at fixed
// points, and a cancelled thread exits by itself when it has the turn.
#include "runtime/models/sync/thread.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

#include "common/format/hash.h"
#include "runtime/arch/address.h"
#include "runtime/base/run.h"
#include "runtime/base/shortcut.h"
#include "runtime/base/text.h"
#include "runtime/core/clock.h"
#include "runtime/core/events.h"
#include "runtime/core/scheduler.h"
#include "runtime/core/wait.h"
#include "runtime/heap/stacks.h"
#include "runtime/memory/arena.h"
#include "runtime/models/libc/fault.h"
#include "runtime/models/libc/interpose.h"
#include "runtime/observers/races/shadow.h"
#include "runtime/observers/races/sync.h"
#include "runtime/program/context.h"

struct task_life {
    void *(*routine)(void *);
    void *argument;
    bool is_detached, owns_stack;
};

DEFINE_TASK_PART(life)

static struct {
    struct task_list detached;
    unsigned ends_seen; // Of all threads. Only those beyond it can be in `detached`.
} unreaped;

static void *run_thread(void *argument) {
    struct task *self = argument;
    carrier_bind(self);
    scheduler_start(self);
    runtime_leave(self);
    return task_life(self)->routine(task_life(self)->argument);
}

static int reap(struct task *task, void **result) {
    task->carrier.is_reaped = true;
    int error = REAL(pthread_join)(task->carrier.handle, result);
    if (task_life(task)->owns_stack && !error) {
        shadow_reset(task->carrier.stack_base, task->carrier.stack_size);
        stack_return(task->carrier.stack_base, task->carrier.stack_size);
    }
    return error;
}

static void reap_detached(void) {
    unsigned ends = tasks.all.count - tasks.live.count;
    for (unsigned i = unreaped.detached.count; unreaped.ends_seen != ends && i--;) {
        struct task *task = unreaped.detached.items[i];
        if (task->state != TASK_ENDED)
            continue;
        unreaped.ends_seen++;
        unreaped.detached.items[i] = unreaped.detached.items[--unreaped.detached.count];
        if (!task->carrier.is_reaped)
            reap(task, NULL);
    }
    unreaped.ends_seen = ends;
}

static void detach(struct task *task) {
    task_life(task)->is_detached = true;
    unreaped.ends_seen -= task->state == TASK_ENDED;
    task_list_append(&unreaped.detached, task);
}

// Fills in the child's stack and detach state, and changes `attributes` to what libc should see.
static void take_attributes(struct task *child, pthread_attr_t *attributes) {
    int detach_state = PTHREAD_CREATE_JOINABLE;
    pthread_attr_getdetachstate(attributes, &detach_state);
    task_life(child)->is_detached = detach_state == PTHREAD_CREATE_DETACHED;
    pthread_attr_setdetachstate(attributes, PTHREAD_CREATE_JOINABLE);

    void *base = NULL;
    size_t size = 0;
    pthread_attr_getstack(attributes, &base, &size);
    if ((uintptr_t)base + size == 0) { // glibc's way to say that the program gave none.
        pthread_attr_getstacksize(attributes, &size);
        size = (size + STACK_EXTRA_BYTES + PAGE_BYTES - 1) & ~(PAGE_BYTES - 1);
        base = (void *)stack_take(size);
        task_life(child)->owns_stack = base && pthread_attr_setstack(attributes, base, size) == 0;
    } else {
        shadow_reset((uintptr_t)base, size);
    }
    child->carrier.stack_base = (uintptr_t)base;
    child->carrier.stack_size = base ? size : 0;
}

// std::thread's trampoline only calls the program, but a library's own routine may do anything.
static bool is_unseen_routine(void *(*routine)(void *)) {
    struct dl_find_object found;
    if (!plan_has(PLAN_TRACK_CALLS) || module_is_instrumented((const void *)routine))
        return false;
    return _dl_find_object((void *)routine, &found) != 0 ||
           !strstr(found.dlfo_link_map->l_name, "/libstdc++.so");
}

static uint64_t kind_of(uint32_t position, void *(*routine)(void *)) {
    uint64_t place = hash_roll(context_of(position)->key, position_site_key(position));
    return hash_roll(place, (uintptr_t)routine % PAGE_BYTES); // Those bits are never randomised.
}

int thread_create(struct task *self, pthread_t *handle, const pthread_attr_t *given,
                  void *(*routine)(void *), void *argument) {
    if (shortcut.before_thread)
        shortcut.before_thread(self);
    event_set_up_ends();
    if (!this_run.has_sanitizer) // It holds a lock around this call.
        wait_point(self, "pthread_create", OP_CREATE, NULL);
    if (fault_strikes(self, "pthread_create", NULL))
        return EAGAIN;
    reap_detached();

    struct task *child = arena_allocate(sizeof *child);
    child->carrier.in_runtime = true;
    task_life(child)->routine = routine;
    task_life(child)->argument = argument;
    child->created_at = __conzz_thread.position & POSITION_MASK;
    child->runs_unseen_code = is_unseen_routine(routine);
    pthread_attr_t attributes;
    if (given)
        attributes = *given; // A shallow copy, so it is never destroyed.
    else
        pthread_attr_init(&attributes);
    take_attributes(child, &attributes);

    int error = REAL(pthread_create)(handle, &attributes, run_thread, child);
    if (error) {
        if (task_life(child)->owns_stack)
            stack_return(child->carrier.stack_base, child->carrier.stack_size);
        return error;
    }
    child->carrier.handle = *handle;
    memcpy(child->name, self->name, sizeof child->name);
    task_register(child, self, kind_of(child->created_at, routine));
    if (task_life(child)->is_detached)
        detach(child);
    scheduler_add(child);
    return 0;
}

static bool has_ended(void *task) { return ((struct task *)task)->state == TASK_ENDED; }

static struct task *joined_thread(const struct wait *wait) {
    return has_ended(wait->state) ? NULL : wait->state;
}

static int join(struct task *self, pthread_t handle, void **result, uint64_t deadline_ns) {
    struct task *task = task_by_handle(handle);
    if (!task) { // Made before the first module, or not a thread at all.
        runtime_leave_quietly(self);
        int error = REAL(pthread_join)(handle, result);
        runtime_enter();
        sync_unseen(self);
        return error;
    }
    if (task == self)
        return EDEADLK;
    if (task_life(task)->is_detached)
        return EINVAL;
    struct wait wait = {.call = "pthread_join",
                        .operation = OP_JOIN,
                        .object = (const void *)task->key,
                        .attempt = has_ended,
                        .state = task,
                        .deadline_ns = deadline_ns,
                        .flags = WAIT_CANCELLABLE,
                        .blocker = joined_thread};
    int error = wait_for(self, &wait);
    if (error)
        return error;
    if (task->carrier.is_reaped)
        return ESRCH;
    tasks.unjoined--;
    sync_join(self, task);
    return reap(task, result);
}

INTERPOSE(int, pthread_join, (pthread_t handle, void **result), (handle, result)) {
    return join(self, handle, result, WAIT_NEVER);
}

INTERPOSE(int, pthread_clockjoin_np,
          (pthread_t handle, void **result, clockid_t clock, const struct timespec *at),
          (handle, result, clock, at)) {
    if (at && !clock_is_valid(at))
        return EINVAL;
    return join(self, handle, result, clock_deadline_at(clock, at));
}

INTERPOSE(int, pthread_timedjoin_np, (pthread_t handle, void **result, const struct timespec *at),
          (handle, result, at)) {
    return model_pthread_clockjoin_np(self, handle, result, CLOCK_REALTIME, at);
}

INTERPOSE(int, pthread_tryjoin_np, (pthread_t handle, void **result), (handle, result)) {
    struct task *task = task_by_handle(handle);
    if (!task)
        return REAL(pthread_tryjoin_np)(handle, result);
    wait_yield(self, "pthread_tryjoin_np");
    return has_ended(task) ? join(self, handle, result, WAIT_NEVER) : EBUSY;
}

INTERPOSE(int, pthread_detach, (pthread_t handle), (handle)) {
    struct task *task = task_by_handle(handle);
    if (!task || !task->parent)
        return REAL(pthread_detach)(handle);
    if (task_life(task)->is_detached)
        return EINVAL;
    detach(task);
    return 0;
}

INTERPOSE(int, pthread_cancel, (pthread_t handle), (handle)) {
    struct task *task = task_by_handle(handle);
    if (!task)
        return ESRCH;
    wait_point(self, "pthread_cancel", OP_SIGNAL, task);
    if (has_ended(task))
        return 0;
    // Asleep where we cannot see, only libc can get it out.
    if (task->state == TASK_LOOSE)
        return REAL(pthread_cancel)(handle);
    task->cancel_requested = true;
    task->pending |= PENDING_CANCEL;
    wait_wake_task(task);
    return 0;
}

// Its clean-up handlers may pass cancellation points.
EXPORT void pthread_exit(void *result) {
    if (task_self)
        task_self->cancel_disabled = true;
    REAL(pthread_exit)(result);
    __builtin_unreachable();
}

EXPORT void pthread_testcancel(void) {
    struct task *self = runtime_enter();
    if (self) {
        wait_yield(self, "pthread_testcancel");
        if (task_is_cancelled(self))
            task_exit_cancelled(self);
        runtime_leave(self);
    }
    REAL(pthread_testcancel)();
}

static int after_cancel_change(struct task *self, int error) {
    if (self->cancel_requested)
        self->pending |= PENDING_CANCEL;
    return error;
}

INTERPOSE(int, pthread_setcancelstate, (int state, int *old), (state, old)) {
    int error = REAL(pthread_setcancelstate)(state, old);
    if (!error)
        self->cancel_disabled = state == PTHREAD_CANCEL_DISABLE;
    return after_cancel_change(self, error);
}

INTERPOSE(int, pthread_setcanceltype, (int type, int *old), (type, old)) {
    int error = REAL(pthread_setcanceltype)(type, old);
    if (!error)
        self->cancel_asynchronous = type == PTHREAD_CANCEL_ASYNCHRONOUS;
    return after_cancel_change(self, error);
}

INTERPOSE(int, pthread_setname_np, (pthread_t handle, const char *name), (handle, name)) {
    int error = REAL(pthread_setname_np)(handle, name);
    struct task *task = task_by_handle(handle);
    if (task && !error) {
        struct text text = text_in(task->name, sizeof task->name);
        text_add(&text, name);
    }
    // Whether an ended thread has left the kernel yet depends on real time.
    return task && has_ended(task) ? 0 : error;
}
