#include "runtime/models/process/fork.h"

#include <dlfcn.h>
#include <sched.h>
#include <spawn.h>
#include <stdarg.h>
#include <unistd.h>

#include "runtime/base/raw_syscall.h"
#include "runtime/core/clock.h"
#include "runtime/core/events.h"
#include "runtime/core/outside.h"
#include "runtime/core/wait.h"
#include "runtime/log/stop.h"
#include "runtime/models/io/descriptor.h"
#include "runtime/models/io/system_v.h"
#include "runtime/models/libc/fault.h"
#include "runtime/models/libc/file_times.h"
#include "runtime/models/libc/interpose.h"
#include "runtime/models/libc/peers.h"
#include "runtime/models/process/preload.h"
#include "runtime/observers/races/segment.h"
#include "runtime/processes/membership.h"

static THREAD_LOCAL struct task *forker;
static THREAD_LOCAL uint32_t earlier_forks;

static void before_child(struct task *self, const char *call) {
    wait_point(self, call, OP_NONE, NULL);
    peers_note_child();
    membership_open();
    outside_stir(STIR_PROCESSES);
    segment_close(self); // Or what it did before would hide the same accesses afterwards.
    descriptors_share();
    system_v_share();
    clock_publish();
    file_times_share();
}

static void before_fork(void) {
    struct task *self = runtime_enter();
    if (self)
        before_child(self, "fork");
    forker = self;
}

static void after_fork_in_parent(void) {
    if (!forker)
        return;
    earlier_forks++;
    runtime_leave_quietly(forker);
}

static void after_fork_in_child(void) {
    if (!forker)
        return;
    event_forked(forker, earlier_forks);
    runtime_leave_quietly(forker);
}

// Registered before the program's handlers, ours run closest to the fork itself. So the program's
// run outside the runtime, and we also see the forks that libc makes for daemon() and forkpty().
__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

EXPORT pid_t _Fork(void) {
    before_fork();
    pid_t child = REAL(_Fork)();
    if (child == 0)
        after_fork_in_child();
    else
        after_fork_in_parent();
    return child;
}

// A child that shared our memory would corrupt the scheduler's state.
EXPORT pid_t vfork(void) { return _Fork(); }

// Returns an error number.
static int before_spawn(struct task *self, const char *call) {
    if (fault_strikes(self, call, NULL))
        return EAGAIN;
    before_child(self, call);
    peers_note_program();
    return 0;
}

typedef __typeof__(posix_spawn) spawn_function;

#define INTERPOSE_SPAWN(function, lookup)                                                          \
    EXPORT spawn_function function;                                                                \
    int function(pid_t *restrict child, const char *restrict path,                                 \
                 const posix_spawn_file_actions_t *restrict actions,                               \
                 const posix_spawnattr_t *restrict attributes, char *const arguments[restrict],    \
                 char *const environment[restrict]) {                                              \
        spawn_function *real = (spawn_function *)(lookup);                                         \
        if (!real)                                                                                 \
            return ENOSYS;                                                                         \
        PRELOAD_KEEP(environment);                                                                 \
        struct task *self = runtime_enter();                                                       \
        if (!self)                                                                                 \
            return real(child, path, actions, attributes, arguments, environment);                 \
        int error = before_spawn(self, #function);                                                 \
        if (!error)                                                                                \
            error = real(child, path, actions, attributes, arguments, environment);                \
        runtime_leave(self);                                                                       \
        return error;                                                                              \
    }

INTERPOSE_SPAWN(posix_spawn, REAL(posix_spawn))
INTERPOSE_SPAWN(posix_spawnp, REAL(posix_spawnp))

// glibc has these from 2.39. A program may look for them by name, and then finds ours.
INTERPOSE_SPAWN(pidfd_spawn, dlsym(RTLD_NEXT, "pidfd_spawn"))
INTERPOSE_SPAWN(pidfd_spawnp, dlsym(RTLD_NEXT, "pidfd_spawnp"))

long fork_call(long number, const long arguments[6]) {
    const long *a = arguments;
    before_fork();
    long child = raw_syscall(number, a[0], a[1], a[2], a[3], a[4], a[5]);
    if (child == 0)
        after_fork_in_child();
    else
        after_fork_in_parent();
    return descriptor_result(child);
}

// What clone() takes after its fourth argument.
struct clone_extras {
    pid_t *parent_tid;
    void *storage;
    pid_t *child_tid;
};

// The child shares our thread-local storage, so it finds itself inside the runtime and goes
// straight to libc.
static int clone_guest(struct task *self, int (*routine)(void *), void *stack, int flags,
                       void *argument, struct clone_extras extras) {
    before_child(self, "clone");
    struct abi_thread hooks = __conzz_thread;
    __conzz_thread.slice++; // Without cached contexts it runs light bodies.
    peers_is_guest = true;
    int child = REAL(clone)(routine, stack, flags, argument, extras.parent_tid, extras.storage,
                            extras.child_tid);
    peers_is_guest = false;
    __conzz_thread = hooks;
    runtime_leave(self);
    return child;
}

EXPORT int clone(int (*routine)(void *), void *stack, int flags, void *argument, ...) {
    va_list rest;
    va_start(rest, argument);
    struct clone_extras extras;
    extras.parent_tid = va_arg(rest, pid_t *);
    extras.storage = va_arg(rest, void *);
    extras.child_tid = va_arg(rest, pid_t *);
    va_end(rest);
    bool is_ours = routine && stack && !(flags & (CLONE_THREAD | CLONE_SETTLS));
    struct task *self = is_ours ? runtime_enter() : NULL;
    if (!self)
        return REAL(clone)(routine, stack, flags, argument, extras.parent_tid, extras.storage,
                           extras.child_tid);
    if ((flags & CLONE_VM) && !(flags & CLONE_VFORK))
        run_refuse("the program calls clone() for a child that runs beside it in the same memory\n"
                   "  conzz schedules only threads: use pthread_create, or add CLONE_VFORK");
    if (flags & CLONE_VM)
        return clone_guest(self, routine, stack, flags, argument, extras);
    runtime_leave_quietly(self);
    // The child keeps its copy of our stack, since the given one has no room for the runtime.
    long child = fork_call(
        SYS_clone, (long[6]){(unsigned)flags, 0, (long)extras.parent_tid, (long)extras.child_tid});
    if (child == 0)
        _exit(routine(argument));
    return (int)child;
}
