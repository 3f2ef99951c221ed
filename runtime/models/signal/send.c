// Calls that send a signal.
#include <unistd.h>

#include "runtime/base/raw_syscall.h"
#include "runtime/core/outside.h"
#include "runtime/core/wait.h"
#include "runtime/models/libc/interpose.h"
#include "runtime/models/signal/signal.h"

static bool is_own(pid_t pid) { return pid == getpid() || pid == RAW_SYSCALL(SYS_getpid); }

// To `target`, or to this process if it is NULL. Returns an error number.
static int send(struct task *self, const char *call, struct task *target, int signal, int code,
                union sigval value) {
    if (signal != 0 && !signal_is_valid(signal))
        return EINVAL;
    wait_point(self, call, OP_SIGNAL, target ? task_signals(target) : NULL);
    if (signal == 0 || (target && target->state == TASK_ENDED))
        return 0;
    siginfo_t info = {.si_signo = signal, .si_code = code};
    info.si_pid = getpid();
    info.si_uid = (uid_t)RAW_SYSCALL(SYS_getuid);
    info.si_value = value;
    signal_release(self);
    signal_send(target, &info);
    return 0;
}

static void before_sending_out(struct task *self, const char *call) {
    if (outside.has_peers)
        wait_point(self, call, OP_SIGNAL, NULL);
    outside_stir(STIR_SIGNALS);
}

static int to_errno(int error) { return error ? fail_with_errno(error) : 0; }

INTERPOSE(int, raise, (int signal), (signal)) {
    return to_errno(send(self, "raise", self, signal, SI_TKILL, (union sigval){0}));
}

INTERPOSE(int, pthread_kill, (pthread_t handle, int signal), (handle, signal)) {
    struct task *target = task_by_handle(handle);
    return target ? send(self, "pthread_kill", target, signal, SI_TKILL, (union sigval){0})
                  : REAL(pthread_kill)(handle, signal);
}

INTERPOSE(int, pthread_sigqueue, (pthread_t handle, int signal, const union sigval value),
          (handle, signal, value)) {
    struct task *target = task_by_handle(handle);
    return target ? send(self, "pthread_sigqueue", target, signal, SI_QUEUE, value)
                  : REAL(pthread_sigqueue)(handle, signal, value);
}

INTERPOSE(int, tgkill, (pid_t pid, pid_t tid, int signal), (pid, tid, signal)) {
    struct task *target = is_own(pid) ? task_by_tid(tid) : NULL;
    if (!target) {
        before_sending_out(self, "tgkill");
        return REAL(tgkill)(pid, tid, signal);
    }
    return to_errno(send(self, "tgkill", target, signal, SI_TKILL, (union sigval){0}));
}

INTERPOSE(int, kill, (pid_t pid, int signal), (pid, signal)) {
    if (is_own(pid))
        return to_errno(send(self, "kill", NULL, signal, SI_USER, (union sigval){0}));
    before_sending_out(self, "kill");
    signal_release(self);
    int result = REAL(kill)(pid, signal);
    signals_collect(); // A process group may include us.
    return result;
}

INTERPOSE(int, sigqueue, (pid_t pid, int signal, const union sigval value), (pid, signal, value)) {
    if (!is_own(pid)) {
        before_sending_out(self, "sigqueue");
        return REAL(sigqueue)(pid, signal, value);
    }
    return to_errno(send(self, "sigqueue", NULL, signal, SI_QUEUE, value));
}

EXPORT int killpg(pid_t group, int signal) {
    return group < 0 ? fail_with_errno(EINVAL) : kill(-group, signal);
}
