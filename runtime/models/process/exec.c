// Replacing this process's program.
#include <stdarg.h>
#include <unistd.h>

#include "runtime/core/events.h"
#include "runtime/core/wait.h"
#include "runtime/models/libc/interpose.h"
#include "runtime/models/libc/peers.h"
#include "runtime/models/process/preload.h"

// The other threads end here, so they get a last chance to run.
#define INTERPOSE_EXEC(function, parameters, arguments)                                            \
    EXPORT int function parameters {                                                               \
        PRELOAD_KEEP(variables);                                                                   \
        struct task *self = runtime_enter();                                                       \
        if (!self)                                                                                 \
            return REAL(function) arguments;                                                       \
        wait_point(self, #function, OP_EXIT, NULL);                                                \
        peers_note_program();                                                                      \
        event_program_ends();                                                                      \
        int result = REAL(function) arguments;                                                     \
        int error = errno;                                                                         \
        event_exec_failed(self);                                                                   \
        errno = error;                                                                             \
        runtime_leave(self);                                                                       \
        return result;                                                                             \
    }

INTERPOSE_EXEC(execve, (const char *path, char *const words[], char *const variables[]),
               (path, words, variables))
INTERPOSE_EXEC(execvpe, (const char *file, char *const words[], char *const variables[]),
               (file, words, variables))
INTERPOSE_EXEC(fexecve, (int fd, char *const words[], char *const variables[]),
               (fd, words, variables))
INTERPOSE_EXEC(execveat,
               (int folder, const char *path, char *const words[], char *const variables[],
                int flags),
               (folder, path, words, variables, flags))

EXPORT int execv(const char *path, char *const words[]) { return execve(path, words, environ); }

EXPORT int execvp(const char *file, char *const words[]) { return execvpe(file, words, environ); }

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
