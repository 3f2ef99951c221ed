// Calls that wait for a signal.
#include <unistd.h>

#include "runtime/base/raw_syscall.h"
#include "runtime/core/clock.h"
#include "runtime/core/wait.h"
#include "runtime/models/libc/interpose.h"
#include "runtime/models/libc/peers.h"
#include "runtime/models/signal/signal.h"

struct acceptance {
    struct task *task;
    signal_set set;
    siginfo_t info;
};

static bool try_accept(void *state) {
    struct acceptance *it = state;
    return signal_dequeue(it->task, it->set, &it->info) ||
           RAW_SYSCALL(SYS_rt_sigtimedwait, &it->set, &it->info, &(struct timespec){0},
                       sizeof it->set) > 0;
}

// The kernel lists only the pending signals that the asking thread blocks.
static bool is_pending(void *state) {
    const struct acceptance *it = state;
    signal_set old = 0, pending = 0;
    RAW_SYSCALL(SYS_rt_sigprocmask, SIG_BLOCK, &it->set, &old, sizeof old);
    RAW_SYSCALL(SYS_rt_sigpending, &pending, sizeof pending);
    RAW_SYSCALL(SYS_rt_sigprocmask, SIG_SETMASK, &old, NULL, sizeof old);
    return pending & it->set;
}

static int await(struct task *self, struct wait *wait, signal_set set) {
    if (self->cancel_is_libcs)
        task_test_cancel(self);
    struct task_signals *state = task_signals(self);
    wait->operation = OP_WAIT;
    wait->object = state;
    wait->flags |= WAIT_CANCELLABLE | WAIT_REPORTS_CANCEL;
    if (peers_exist())
        wait->flags |= WAIT_FOR_PEERS;
    state->awaited = set;
    state->accepts = wait->attempt != NULL;
    int error = wait_for(self, wait);
    state->awaited = 0;
    state->accepts = false;
    if (state->queue)
        atomic_fetch_or(&self->pending, PENDING_SIGNAL);
    if (error == ECANCELED)
        task_exit_cancelled(self);
    return error;
}

static int accept_signal(struct task *self, const char *call, const sigset_t *set, siginfo_t *info,
                         const struct timespec *span, unsigned flags) {
    if (span && (span->tv_sec < 0 || !clock_is_valid(span)))
        return fail_with_errno(EINVAL);
    struct acceptance acceptance = {.task = self, .set = signal_set_of(set)};
    acceptance.set &= ~(signal_bit(SIGKILL) | signal_bit(SIGSTOP));
    struct wait wait = {.call = call,
                        .attempt = try_accept,
                        .is_ready = is_pending,
                        .state = &acceptance,
                        .deadline_ns = clock_deadline_after(span),
                        .flags = flags};
    int error = await(self, &wait, acceptance.set);
    if (error)
        return fail_with_errno(error == ETIMEDOUT ? EAGAIN : error);
    signal_acquire(self);
    if (acceptance.info.si_code == SI_TKILL) // As libc does, since raise() uses tgkill.
        acceptance.info.si_code = SI_USER;
    if (info)
        *info = acceptance.info;
    return acceptance.info.si_signo;
}

INTERPOSE(int, sigwait, (const sigset_t *set, int *signal), (set, signal)) {
    *signal = accept_signal(self, "sigwait", set, NULL, NULL, 0);
    return 0;
}

INTERPOSE(int, sigwaitinfo, (const sigset_t *set, siginfo_t *info), (set, info)) {
    return accept_signal(self, "sigwaitinfo", set, info, NULL, WAIT_NEVER_RESTARTS);
}

INTERPOSE(int, sigtimedwait, (const sigset_t *set, siginfo_t *info, const struct timespec *span),
          (set, info, span)) {
    return accept_signal(self, "sigtimedwait", set, info, span, WAIT_NEVER_RESTARTS);
}

static void await_handler(struct task *self, const char *call, unsigned flags) {
    struct wait wait = {.call = call,
                        .is_ready = peers_never_ready,
                        .deadline_ns = WAIT_NEVER,
                        .flags = flags | WAIT_NEVER_RESTARTS};
    await(self, &wait, ~task_signals(self)->blocked);
}

INTERPOSE(int, pause, (), ()) {
    signal_point(
        self, &(struct wait){.call = "pause", .operation = OP_WAIT, .object = task_signals(self)});
    await_handler(self, "pause", WAIT_NO_POINT);
    return fail_with_errno(EINTR);
}

INTERPOSE(int, sigsuspend, (const sigset_t *mask), (mask)) {
    signal_set old = signal_change_mask(self, SIG_SETMASK, signal_set_of(mask));
    await_handler(self, "sigsuspend", 0);
    signal_change_mask(self, SIG_SETMASK, old);
    return fail_with_errno(EINTR);
}
