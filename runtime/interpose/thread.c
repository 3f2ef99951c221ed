// Creating, joining and cancelling threads.
//
// To libc every thread is joinable, and none is ever cancelled: we reap the detached ones at fixed
// points, and a cancelled thread exits by itself when it has the turn.
#include <dlfcn.h>
#include <link.h>

#include "common/format/hash.h"
#include "runtime/base/arena.h"
#include "runtime/base/text.h"
#include "runtime/check/shadow.h"
#include "runtime/check/sync.h"
#include "runtime/coverage/context.h"
#include "runtime/fault.h"
#include "runtime/heap/stacks.h"
#include "runtime/interpose/interpose.h"
#include "runtime/process.h"
#include "runtime/schedule/clock.h"
#include "runtime/schedule/scheduler.h"
#include "runtime/schedule/wait.h"
#include "runtime/shortcut/warm_start.h"
#include "runtime/signals.h"

static struct thread_list detached;
static unsigned ends_seen; // Of all threads. Only those beyond it can be in `detached`.

static void *run_thread(void *argument) {
    struct thread *self = argument;
    thread_bind(self);
    scheduler_start(self);
    signals_bind(self);
    runtime_leave(self);
    return self->routine(self->argument);
}

static int reap(struct thread *thread, void **result) {
    thread->is_reaped = true;
    int error = REAL(pthread_join)(thread->handle, result);
    if (thread->owns_stack && !error) {
        shadow_reset(thread->stack_base, thread->stack_size);
        stack_return(thread->stack_base, thread->stack_size);
    }
    return error;
}

static void reap_detached(void) {
    unsigned ends = threads_all.count - threads_live.count;
    for (unsigned i = detached.count; ends_seen != ends && i--;) {
        struct thread *thread = detached.items[i];
        if (thread->state != THREAD_ENDED)
            continue;
        ends_seen++;
        detached.items[i] = detached.items[--detached.count];
        if (!thread->is_reaped)
            reap(thread, NULL);
    }
    ends_seen = ends;
}

static void detach(struct thread *thread) {
    thread->is_detached = true;
    ends_seen -= thread->state == THREAD_ENDED;
    thread_list_append(&detached, thread);
}

// Fills in the child's stack and detach state, and changes `attributes` to what libc should see.
static void take_attributes(struct thread *child, pthread_attr_t *attributes) {
    int detach_state = PTHREAD_CREATE_JOINABLE;
    pthread_attr_getdetachstate(attributes, &detach_state);
    child->is_detached = detach_state == PTHREAD_CREATE_DETACHED;
    pthread_attr_setdetachstate(attributes, PTHREAD_CREATE_JOINABLE);

    void *base = NULL;
    size_t size = 0;
    pthread_attr_getstack(attributes, &base, &size);
    if ((uintptr_t)base + size == 0) { // glibc's way to say that the program gave none.
        pthread_attr_getstacksize(attributes, &size);
        size = (size + STACK_EXTRA_BYTES + PAGE_BYTES - 1) & ~(PAGE_BYTES - 1);
        base = (void *)stack_take(size);
        child->owns_stack = base && pthread_attr_setstack(attributes, base, size) == 0;
    } else {
        shadow_reset((uintptr_t)base, size);
    }
    child->stack_base = (uintptr_t)base;
    child->stack_size = base ? size : 0;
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

static int create(struct thread *self, pthread_t *handle, const pthread_attr_t *given,
                  void *(*routine)(void *), void *argument) {
    warm_start_arrive(self);
    process_end_set_up();
    if (!process_has_sanitizer) // It holds a lock around this call.
        wait_point(self, "pthread_create", OP_CREATE, NULL);
    if (fault_strikes(self, "pthread_create", NULL))
        return EAGAIN;
    reap_detached();

    struct thread *child = arena_allocate(sizeof *child);
    child->in_runtime = true;
    child->routine = routine;
    child->argument = argument;
    child->created_at = __conzz_thread.position & POSITION_MASK;
    child->history.runs_unseen_code = is_unseen_routine(routine);
    pthread_attr_t attributes;
    if (given)
        attributes = *given; // A shallow copy, so it is never destroyed.
    else
        pthread_attr_init(&attributes);
    take_attributes(child, &attributes);

    int error = REAL(pthread_create)(handle, &attributes, run_thread, child);
    if (error) {
        if (child->owns_stack)
            stack_return(child->stack_base, child->stack_size);
        return error;
    }
    child->handle = *handle;
    memcpy(child->name, self->name, sizeof child->name);
    thread_register(child, self, kind_of(child->created_at, routine));
    signals_inherit(child, self);
    if (child->is_detached)
        detach(child);
    scheduler_add(child);
    return 0;
}

// A library's constructor may get here before any module has loaded, and before ours has run.
EXPORT int pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
                          void *(*routine)(void *), void *argument) {
    process_start();
    if (!process_is_active && process_has_instrumented_module())
        process_activate();
    struct thread *self = runtime_enter();
    if (!self)
        return REAL(pthread_create)(handle, attributes, routine, argument);
    int error = create(self, handle, attributes, routine, argument);
    runtime_leave_quietly(self);
    return error;
}

static bool has_ended(void *thread) { return ((struct thread *)thread)->state == THREAD_ENDED; }

static struct thread *joined_thread(const struct wait *wait) {
    return has_ended(wait->state) ? NULL : wait->state;
}

static int join(struct thread *self, pthread_t handle, void **result, uint64_t deadline_ns) {
    struct thread *thread = thread_by_handle(handle);
    if (!thread) { // Made before the first module, or not a thread at all.
        runtime_leave_quietly(self);
        int error = REAL(pthread_join)(handle, result);
        runtime_enter();
        sync_unseen(self);
        return error;
    }
    if (thread == self)
        return EDEADLK;
    if (thread->is_detached)
        return EINVAL;
    struct wait wait = {.call = "pthread_join",
                        .operation = OP_JOIN,
                        .object = (const void *)thread->key,
                        .attempt = has_ended,
                        .state = thread,
                        .deadline_ns = deadline_ns,
                        .flags = WAIT_CANCELLABLE,
                        .blocker = joined_thread};
    int error = wait_for(self, &wait);
    if (error)
        return error;
    if (thread->is_reaped)
        return ESRCH;
    threads_unjoined--;
    sync_join(self, thread);
    return reap(thread, result);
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
    struct thread *thread = thread_by_handle(handle);
    if (!thread)
        return REAL(pthread_tryjoin_np)(handle, result);
    wait_yield(self, "pthread_tryjoin_np");
    return has_ended(thread) ? join(self, handle, result, WAIT_NEVER) : EBUSY;
}

INTERPOSE(int, pthread_detach, (pthread_t handle), (handle)) {
    struct thread *thread = thread_by_handle(handle);
    if (!thread || !thread->parent)
        return REAL(pthread_detach)(handle);
    if (thread->is_detached)
        return EINVAL;
    detach(thread);
    return 0;
}

INTERPOSE(int, pthread_cancel, (pthread_t handle), (handle)) {
    struct thread *thread = thread_by_handle(handle);
    if (!thread)
        return ESRCH;
    wait_point(self, "pthread_cancel", OP_SIGNAL, thread);
    if (has_ended(thread))
        return 0;
    // Asleep where we cannot see, only libc can get it out.
    if (thread->state == THREAD_LOOSE)
        return REAL(pthread_cancel)(handle);
    thread->cancel_requested = true;
    thread->errands |= ERRAND_CANCEL;
    wait_wake_thread(thread);
    return 0;
}

// Its clean-up handlers may pass cancellation points.
EXPORT void pthread_exit(void *result) {
    if (thread_self)
        thread_self->cancel_disabled = true;
    REAL(pthread_exit)(result);
    __builtin_unreachable();
}

EXPORT void pthread_testcancel(void) {
    struct thread *self = runtime_enter();
    if (self) {
        wait_yield(self, "pthread_testcancel");
        if (thread_is_cancelled(self))
            thread_exit_cancelled(self);
        runtime_leave(self);
    }
    REAL(pthread_testcancel)();
}

static int after_cancel_change(struct thread *self, int error) {
    if (self->cancel_requested)
        self->errands |= ERRAND_CANCEL;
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
    struct thread *thread = thread_by_handle(handle);
    if (thread && !error) {
        struct text text = text_in(thread->name, sizeof thread->name);
        text_add(&text, name);
    }
    // Whether an ended thread has left the kernel yet depends on real time.
    return thread && has_ended(thread) ? 0 : error;
}
