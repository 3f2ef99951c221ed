// Waiting for child processes.
#include <sys/resource.h>
#include <sys/wait.h>

#include "runtime/base/raw_syscall.h"
#include "runtime/core/clock.h"
#include "runtime/core/wait.h"
#include "runtime/models/io/descriptor.h"
#include "runtime/models/libc/interpose.h"
#include "runtime/models/libc/peers.h"
#include "runtime/observers/bugs/death.h"
#include "runtime/observers/races/crossings.h"

// Which children, and which changes in them, as waitid takes it.
struct interest {
    idtype_t type;
    id_t id;
    int options;
};

static bool has_news(void *state) {
    const struct interest *interest = state;
    siginfo_t info = {0};
    return RAW_SYSCALL(SYS_waitid, interest->type, interest->id, &info,
                       interest->options | WNOHANG | WNOWAIT) != 0 ||
           info.si_pid != 0;
}

// Returns 0 once a wait for these children would not block, or must not; otherwise EINTR.
static int await_news(struct task *self, const char *call, struct interest interest) {
    // A wait on a non-blocking pidfd fails with EAGAIN, which WNOHANG would hide.
    if (interest.type == P_PIDFD && !(interest.options & WNOHANG) &&
        descriptor_is_nonblocking((int)interest.id) && !has_news(&interest))
        return EAGAIN;
    if (interest.options & WNOHANG) {
        wait_point(self, call, OP_NONE, NULL);
        task_test_cancel(self);
        if (!has_news(&interest)) {
            wait_note_failure(self, NULL);
            peers_note_poll(self, call, WAIT_FOR_PEERS);
        } else {
            clock_catch_up();
        }
        return 0;
    }
    struct wait wait = {.call = call,
                        .operation = OP_WAIT,
                        .attempt = has_news,
                        .is_ready = has_news,
                        .state = &interest,
                        .deadline_ns = WAIT_NEVER,
                        .flags = WAIT_CANCELLABLE | WAIT_INTERRUPTIBLE | WAIT_FOR_PEERS};
    int error = wait_for(self, &wait);
    clock_catch_up();
    // The SIGCHLD that announces a child does not interrupt the wait for it.
    return error && !has_news(&interest) ? error : 0;
}

static pid_t reap(struct task *self, const char *call, pid_t pid, int *status, int options,
                  struct rusage *usage) {
    struct interest interest = {.type = pid == -1 ? P_ALL
                                        : pid > 0 ? P_PID
                                                  : P_PGID,
                                .id = (id_t)(pid < -1    ? -pid
                                             : pid == -1 ? 0
                                                         : pid),
                                .options = options | WEXITED};
    int error = await_news(self, call, interest);
    if (error)
        return fail_with_errno(error);
    long child = RAW_SYSCALL(SYS_wait4, pid, status, options | WNOHANG, usage);
    if (child > 0)
        crossings_note_reaping();
    if (child > 0 && status)
        death_note_status_read();
    return (pid_t)descriptor_result(child);
}

INTERPOSE(pid_t, wait, (int *status), (status)) { return reap(self, "wait", -1, status, 0, NULL); }

INTERPOSE(pid_t, waitpid, (pid_t pid, int *status, int options), (pid, status, options)) {
    return reap(self, "waitpid", pid, status, options, NULL);
}

INTERPOSE(pid_t, wait3, (int *status, int options, struct rusage *usage),
          (status, options, usage)) {
    return reap(self, "wait3", -1, status, options, usage);
}

INTERPOSE(pid_t, wait4, (pid_t pid, int *status, int options, struct rusage *usage),
          (pid, status, options, usage)) {
    return reap(self, "wait4", pid, status, options, usage);
}

INTERPOSE(int, waitid, (idtype_t type, id_t id, siginfo_t *info, int options),
          (type, id, info, options)) {
    int error = await_news(self, "waitid", (struct interest){type, id, options});
    if (error)
        return fail_with_errno(error);
    crossings_note_reaping();
    if (info)
        death_note_status_read();
    return (int)descriptor_result(RAW_SYSCALL(SYS_waitid, type, id, info, options | WNOHANG));
}
