// Starting processes, and replacing this one.
#include <spawn.h>
#include <stdarg.h>
#include <unistd.h>

#include "runtime/core/events.h"
#include "runtime/core/wait.h"
#include "runtime/models/io/descriptor.h"
#include "runtime/models/libc/fault.h"
#include "runtime/models/libc/interpose.h"
#include "runtime/models/libc/peers.h"

static THREAD_LOCAL struct task *forker;
static THREAD_LOCAL uint32_t earlier_forks;

static void before_child(struct task *self, const char *call) {
    wait_point(self, call, OP_NONE, NULL);
    peers_note_child();
    descriptors_share();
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

#define INTERPOSE_SPAWN(function)                                                                  \
    INTERPOSE(int, function,                                                                       \
              (pid_t *restrict child, const char *restrict path,                                   \
               const posix_spawn_file_actions_t *actions,                                          \
               const posix_spawnattr_t *restrict attributes, char *const arguments[restrict],      \
               char *const environment[restrict]),                                                 \
              (child, path, actions, attributes, arguments, environment)) {                        \
        if (fault_strikes(self, #function, NULL))                                                  \
            return EAGAIN;                                                                         \
        before_child(self, #function);                                                             \
        return REAL(function)(child, path, actions, attributes, arguments, environment);           \
    }

INTERPOSE_SPAWN(posix_spawn)
INTERPOSE_SPAWN(posix_spawnp)

// The other threads end here, so they get a last chance to run.
#define INTERPOSE_EXEC(function, parameters, arguments)                                            \
    INTERPOSE(int, function, parameters, arguments) {                                              \
        wait_point(self, #function, OP_EXIT, NULL);                                                \
        event_process_ends();                                                                      \
        int result = REAL(function) arguments;                                                     \
        event_exec_failed();                                                                       \
        return result;                                                                             \
    }

INTERPOSE_EXEC(execve, (const char *path, char *const words[], char *const variables[]),
               (path, words, variables))
INTERPOSE_EXEC(execvpe, (const char *file, char *const words[], char *const variables[]),
               (file, words, variables))
INTERPOSE_EXEC(fexecve, (int fd, char *const words[], char *const variables[]),
               (fd, words, variables))
INTERPOSE_EXEC(execv, (const char *path, char *const words[]), (path, words))
INTERPOSE_EXEC(execvp, (const char *file, char *const words[]), (file, words))

typedef int exec_function(const char *path, char *const words[], char *const variables[]);

static int exec_list(exec_function *exec, const char *path, const char *first, va_list rest,
                     bool has_environment) {
    va_list counted;
    va_copy(counted, rest);
    size_t count = 1;
    for (const char *word = first; word; word = va_arg(counted, const char *))
        count++;
    va_end(counted);
    char *words[count];
    words[0] = (char *)first;
    for (size_t i = 1; i < count; i++)
        words[i] = va_arg(rest, char *);
    return exec(path, words, has_environment ? va_arg(rest, char **) : environ);
}

#define INTERPOSE_EXEC_LIST(function, exec, has_environment)                                       \
    EXPORT int function(const char *path, const char *first, ...) {                                \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        int result = exec_list(exec, path, first, rest, has_environment);                          \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

INTERPOSE_EXEC_LIST(execl, execve, false)
INTERPOSE_EXEC_LIST(execle, execve, true)
INTERPOSE_EXEC_LIST(execlp, execvpe, false)
