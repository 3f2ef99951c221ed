// Creating and joining threads.
//
// To libc every thread is joinable: we reap the detached ones at fixed points.
#include "runtime/models/sync/thread.h"

#include <dlfcn.h>
#include <link.h>
#include <signal.h>
#include <string.h>

#include "common/format/hash.h"
#include "runtime/arch/address.h"
#include "runtime/base/run.h"
#include "runtime/base/shortcut.h"
#include "runtime/base/text.h"
#include "runtime/choosers/script/moves.h"
#include "runtime/core/clock.h"
#include "runtime/core/events.h"
#include "runtime/core/queue.h"
#include "runtime/core/scheduler.h"
#include "runtime/core/wait.h"
#include "runtime/heap/stacks.h"
#include "runtime/memory/arena.h"
#include "runtime/models/libc/fault.h"
#include "runtime/models/libc/interpose.h"
#include "runtime/models/libc/processors.h"
#include "runtime/models/signal/signal.h"
#include "runtime/observers/bugs/misuse.h"
#include "runtime/observers/races/shadow.h"
#include "runtime/observers/races/sync.h"
#include "runtime/observers/races/watch.h"
#include "runtime/program/context.h"

struct task_life {
    void *(*routine)(void *);
    void *argument;
    uint32_t guard_bytes; // As the program asked.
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
    self->carrier.first_frame = (uintptr_t)__builtin_frame_address(0);
    scheduler_start(self);
    runtime_leave(self);
    return task_life(self)->routine(task_life(self)->argument);
}

static int reap(struct task *task, void **result) {
    task->carrier.is_reaped = true;
    int state = 0; // libc must not unwind the caller from within the runtime.
    REAL(pthread_setcancelstate)(PTHREAD_CANCEL_DISABLE, &state);
    int error = REAL(pthread_join)(task->carrier.handle, result);
    REAL(pthread_setcancelstate)(state, NULL);
    if (task_life(task)->owns_stack && !error)
        stack_return(task->carrier.stack_base, task->carrier.stack_size);
    return error;
}

// Its thread-local storage lies there too. A stack of the program's own stays the program's.
void thread_end_stack(const struct task *self) {
    if (!task_life(self)->owns_stack)
        return;
    watch_note_end(self->carrier.stack_base, self->carrier.stack_size);
    if (plan_has(PLAN_CHECK))
        shadow_end(self->carrier.stack_base, self->carrier.stack_size);
}

// The exit may have cut short a thread that was to join it.
static bool may_yet_be_joined(const struct task *self, const struct task *ended) {
    return (ended->parent != self && ended->parent->state != TASK_ENDED) ||
           queue_next_parked((const void *)ended->key, NULL);
}

// A library that we cannot see into may well mean to keep its threads.
void threads_check_joined(const struct task *self) {
    for (unsigned i = 0; i < tasks.all.count; i++) {
        const struct task *task = tasks.all.items[i];
        if (task->state != TASK_ENDED || !task->parent || task->carrier.is_reaped ||
            task_life(task)->is_detached || may_yet_be_joined(self, task))
            continue;
        const char *call = position_callee(task->created_at);
        if (strcmp(call, "pthread_create") == 0 || strcmp(call, "thrd_create") == 0)
            misuse_report_unjoined(task);
    }
}

static void reap_detached(void) {
    unsigned ends = tasks.ended_count;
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

static void take_stack(struct task *child, const pthread_attr_t *given, pthread_attr_t *passed) {
    void *base = NULL;
    size_t size = 0, guard_bytes = 0;
    pthread_attr_getstack(given, &base, &size);
    if ((uintptr_t)base + size == 0) { // glibc's way to say that the program gave none.
        pthread_attr_getstacksize(given, &size);
        pthread_attr_getguardsize(given, &guard_bytes);
        size = (size + STACK_EXTRA_BYTES + PAGE_BYTES - 1) & ~(PAGE_BYTES - 1);
        base = (void *)stack_take(size);
        task_life(child)->owns_stack = base != NULL;
        task_life(child)->guard_bytes =
            (uint32_t)((guard_bytes + PAGE_BYTES - 1) & ~(PAGE_BYTES - 1));
    }
    if (base) {
        event_block_reused((uintptr_t)base, size);
        pthread_attr_setstack(passed, base, size);
    } else {
        pthread_attr_setstacksize(passed, size);
    }
    child->carrier.stack_base = (uintptr_t)base;
    child->carrier.stack_size = base ? size : 0;
}

// Gives `passed` what libc should see. The detach state and the affinity stay with us.
static void take_attributes(struct task *child, const pthread_attr_t *given,
                            pthread_attr_t *passed) {
    int detach_state = 0, inheritance = 0, policy = 0;
    struct sched_param priority;
    sigset_t mask;
    pthread_attr_getdetachstate(given, &detach_state);
    task_life(child)->is_detached = detach_state == PTHREAD_CREATE_DETACHED;
    pthread_attr_getinheritsched(given, &inheritance);
    if (inheritance == PTHREAD_EXPLICIT_SCHED) {
        pthread_attr_getschedpolicy(given, &policy);
        pthread_attr_getschedparam(given, &priority);
        pthread_attr_setinheritsched(passed, inheritance);
        pthread_attr_setschedpolicy(passed, policy);
        pthread_attr_setschedparam(passed, &priority);
    }
    if (given != passed && pthread_attr_getsigmask_np(given, &mask) == 0)
        pthread_attr_setsigmask_np(passed, &mask);
    take_stack(child, given, passed);
}

// For a child that has inherited its parent's.
static void take_mask_and_affinity(struct task *child, const pthread_attr_t *given) {
    sigset_t mask;
    if (pthread_attr_getsigmask_np(given, &mask) == 0)
        task_signals(child)->blocked = signal_set_of(&mask);
    processors_take_attributes(child, given);
}

// std::thread's trampoline only calls the program, but a library's own routine may do anything.
static bool is_unseen_routine(void *(*routine)(void *)) {
    struct dl_find_object found;
    if (!(plan_has(PLAN_TRACK_CALLS) || this_run.keeps_stores) ||
        module_is_instrumented((const void *)routine))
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

    struct task *child = arena_keep(sizeof *child);
    child->carrier.in_runtime = true;
    task_life(child)->routine = routine;
    task_life(child)->argument = argument;
    child->created_at = __conzz_thread.position & POSITION_MASK;
    child->runs_unseen_code = is_unseen_routine(routine);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    take_attributes(child, given ? given : &attributes, &attributes);

    int error = REAL(pthread_create)(handle, &attributes, run_thread, child);
    pthread_attr_destroy(&attributes);
    if (error) {
        if (task_life(child)->owns_stack)
            stack_return(child->carrier.stack_base, child->carrier.stack_size);
        return error;
    }
    child->carrier.handle = *handle;
    memcpy(child->name, self->name, sizeof child->name);
    task_register(child, self, kind_of(child->created_at, routine));
    if (given)
        take_mask_and_affinity(child, given);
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
        event_ran_unseen(self);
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
    if ((at && !clock_is_valid(at)) || (clock != CLOCK_REALTIME && clock != CLOCK_MONOTONIC))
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
    moves_give_up(OBSTACLE_TIMED_JOIN);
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

// libc allocates here, which is the program's affair.
EXPORT int pthread_getattr_np(pthread_t handle, pthread_attr_t *attributes) {
    int error = REAL(pthread_getattr_np)(handle, attributes);
    struct task *self = error || !task_self ? NULL : runtime_enter();
    if (!self)
        return error;
    const struct task *task = task_by_handle(handle);
    if (task && task_life(task)->is_detached)
        pthread_attr_setdetachstate(attributes, PTHREAD_CREATE_DETACHED);
    if (task && task_life(task)->owns_stack)
        pthread_attr_setguardsize(attributes, task_life(task)->guard_bytes);
    runtime_leave_quietly(self);
    cpu_set_t cpus;
    pthread_getaffinity_np(handle, sizeof cpus, &cpus);
    return pthread_attr_setaffinity_np(attributes, sizeof cpus, &cpus);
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
