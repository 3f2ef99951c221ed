// Signal actions. The kernel knows only our handler; the program's are kept here.
#include <ucontext.h>

#include "runtime/base/raw_syscall.h"
#include "runtime/base/run.h"
#include "runtime/core/events.h"
#include "runtime/heap/stacks.h"
#include "runtime/memory/arena.h"
#include "runtime/models/libc/interpose.h"
#include "runtime/models/libc/peers.h"
#include "runtime/models/signal/signal.h"
#include "runtime/observers/bugs/crash.h"
#include "runtime/observers/bugs/misuse.h"
#include "runtime/observers/races/lanes.h"
#include "runtime/observers/races/sync.h"
#include "runtime/program/context.h"

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGSYS};

struct action {
    __sighandler_t handler; // Or a three-argument one, as `flags` says.
    signal_set mask;
    int flags;
};

// Alternate stacks let a stack overflow be reported. A program's SA_ONSTACK handler runs on them
// too and may be parked there, so only threads whose numbers are far apart share one.
enum { ALTERNATE_STACKS = 256, ALTERNATE_STACK_BYTES = 256 << 10 };

static struct {
    struct action actions[NSIG];
    signal_set fatal, handled;
    signal_set ending;       // By default these end the process, after it has finished its trace.
    signal_set set_early;    // Given an action before the runtime became active.
    signal_set timed;        // A timer has been set for these.
    signal_set interrupting; // By siginterrupt().
    char (*alternate_stacks)[ALTERNATE_STACK_BYTES];
} signals;

signal_set signal_handled_set(void) { return signals.handled & ~signals.fatal; }
bool signal_has_handler(int signal) { return signals.handled & signal_bit(signal); }

void signal_expect_from_timer(int signal) {
    signals.timed |= signal_bit(signal);
    if (!signal_has_handler(signal) || tasks.expects_handlers || plan_has(PLAN_FIRST_MODELS))
        return;
    event_set_up_ends();
    tasks.expects_handlers = true;
    tasks.unjoined++;
}

static void on_signal(int signal, siginfo_t *info, void *context);

static bool is_function(__sighandler_t handler) { return handler != SIG_DFL && handler != SIG_IGN; }

static int install(int signal, const struct sigaction *wanted, struct sigaction *replaced) {
    signal_set bit = signal_bit(signal);
    bool has_handler = is_function(wanted->sa_handler);
    bool wraps =
        has_handler || (wanted->sa_handler == SIG_DFL && ((signals.fatal | signals.ending) & bit));
    struct sigaction ours = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_NODEFER};
    ours.sa_flags |= wanted->sa_flags & (SA_RESTART | SA_NOCLDSTOP | SA_NOCLDWAIT);
    if (signals.fatal & bit)
        ours.sa_flags |= has_handler ? wanted->sa_flags & SA_ONSTACK : SA_ONSTACK;
    if (REAL(sigaction)(signal, wraps ? &ours : wanted, replaced) != 0)
        return -1;
    signals.actions[signal].handler = wanted->sa_handler;
    signals.actions[signal].mask = signal_set_of(&wanted->sa_mask);
    signals.actions[signal].flags = wanted->sa_flags;
    signals.handled = has_handler ? signals.handled | bit : signals.handled & ~bit;
    return 0;
}

static int exchange(int signal, const struct sigaction *wanted, struct sigaction *old) {
    if (!signal_is_valid(signal))
        return fail_with_errno(EINVAL);
    struct sigaction kept = {.sa_handler = signals.actions[signal].handler,
                             .sa_flags = signals.actions[signal].flags};
    memcpy(&kept.sa_mask, &signals.actions[signal].mask, sizeof(signal_set));
    struct sigaction real;
    if ((wanted ? install(signal, wanted, &real) : REAL(sigaction)(signal, NULL, &real)) != 0)
        return -1;
    if (old)
        *old = real.sa_sigaction == on_signal ? kept : real;
    return 0;
}

static void take_default_action(int signal) {
    REAL(sigaction)(signal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    RAW_SYSCALL(SYS_tgkill, RAW_SYSCALL(SYS_getpid), RAW_SYSCALL(SYS_gettid), signal);
}

// A handler may do as it likes if the thread chose the moment, or cannot go on in any case.
static bool may_interrupt_anything(int signal) {
    static const char *const invitations[] = {"raise",       "pthread_kill", "pthread_sigmask",
                                              "sigprocmask", "sigsuspend",   "pselect",
                                              "ppoll",       "epoll_pwait",  "epoll_pwait2"};
    const char *call = position_callee(__conzz_thread.position);
    for (size_t i = 0; i < sizeof invitations / sizeof *invitations; i++)
        if (strcmp(call, invitations[i]) == 0)
            return false;
    return !(signals.fatal & signal_bit(signal));
}

// One that the thread sends itself is like a call.
static bool has_own_lane(int signal) {
    const char *call = position_callee(__conzz_thread.position);
    return !(signals.fatal & signal_bit(signal)) && strcmp(call, "raise") != 0 &&
           (!strstr(call, "kill") || !task_is_alone()) && !plan_has(PLAN_FIRST_MODELS);
}

static void call_handler(struct task *self, struct sigaction call, siginfo_t *info, void *context) {
    int signal = info->si_signo;
    bool is_watched = may_interrupt_anything(signal);
    uint32_t outer = is_watched ? misuse_before_handler() : 0;
    int given_errno = errno;
    if (is_watched) // So that any change shows. No call on Linux fails with this.
        errno = given_errno = EDOTDOT;
    runtime_leave_quietly(self);
    call.sa_sigaction(signal, info, context); // The kernel, too, passes all three to either kind.
    bool has_spoilt_errno = errno != given_errno;
    runtime_enter();
    if (!is_watched)
        return;
    misuse_after_handler(outer);
    if (has_spoilt_errno && signal != SIGTERM) // ThreadSanitizer excuses that too.
        misuse_report_errno(self, signal, (const void *)call.sa_handler);
}

enum signal_effect signal_run_handler(struct task *self, siginfo_t *info, void *context) {
    int signal = info->si_signo;
    if ((signals.ending & signal_bit(signal)) && signals.actions[signal].handler == SIG_DFL) {
        event_process_ends();
        take_default_action(signal);
    }
    if (!signal_has_handler(signal))
        return SIGNAL_NONE_RAN;
    __sighandler_t handler = signals.actions[signal].handler;
    int flags = signals.actions[signal].flags;
    signal_set added = signals.actions[signal].mask | (flags & SA_NODEFER ? 0 : signal_bit(signal));
    signal_set before = signal_change_mask(self, SIG_BLOCK, added);
    if (before & signal_bit(signal)) {
        signal_change_mask(self, SIG_SETMASK, before);
        return SIGNAL_NONE_RAN;
    }
    if ((unsigned)flags & SA_RESETHAND)
        install(signal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    ucontext_t blank = {0};
    memcpy(&blank.uc_sigmask, &before, sizeof before);
    ucontext_t *given = context ? context : &blank;
    struct sigaction call = {.sa_handler = handler};

    struct task *interrupted = has_own_lane(signal) ? lanes_enter_handler(self, signal) : NULL;
    signal_acquire(self);
    if (interrupted)
        sync_acquire(self, &signals.actions[signal], EDGE_FORCED);
    self->polling.pure_spins = 0; // The handler may change what a loop waits for.
    call_handler(self, call, info, given);
    lanes_leave_handler(self, interrupted);
    signal_change_mask(self, SIG_SETMASK, signal_set_of(&given->uc_sigmask));
    return flags & SA_RESTART ? SIGNAL_RESTARTS : SIGNAL_INTERRUPTS;
}

static void die(int signal, const siginfo_t *info, const void *context) {
    if (!peers_is_guest)
        crash_report(signal, info, context);
    take_default_action(signal);
}

// The thread cannot go on until the handler has run.
static void handle_at_once(siginfo_t *info, void *context) {
    struct task *entered = runtime_enter();
    struct task *self = entered ? entered : task_self;
    if (!self) {
        struct sigaction call = {.sa_handler = signals.actions[info->si_signo].handler};
        call.sa_sigaction(info->si_signo, info, context);
        return;
    }
    crash_before_handler(!entered, info, context);
    signal_run_handler(self, info, context);
    crash_after_handler();
    if (entered)
        runtime_leave_quietly(self);
}

static bool comes_from_abort(const siginfo_t *info) {
    return info->si_signo == SIGABRT && info->si_code == SI_TKILL &&
           info->si_pid == RAW_SYSCALL(SYS_getpid) && !(task_self && task_self->carrier.in_runtime);
}

static void on_signal(int signal, siginfo_t *info, void *context) {
    if (signal == SIGSEGV && info->si_code == SEGV_MAPERR &&
        stack_first_is_cramped((uintptr_t)info->si_addr) && stack_widen_first())
        return;
    int saved = errno;
    bool is_fatal = signals.fatal & signal_bit(signal);
    if (is_fatal && !signal_has_handler(signal)) {
        die(signal, info, context);
    } else if (is_fatal && info->si_code > 0) {
        handle_at_once(info, context);
    } else if (comes_from_abort(info)) {
        handle_at_once(info, context);
        die(signal, info, context); // libc would now restore the default action behind our back.
    } else {
        signal_record(info, context);
    }
    errno = saved;
}

void signals_bind(struct task *self) {
    if (!self->parent)
        signal_change_mask(self, SIG_BLOCK, 0);
    // AddressSanitizer unmaps whatever alternate stack a thread has when it ends.
    if (this_run.has_sanitizer)
        return;
    stack_t old = {0};
    stack_t ours = {.ss_sp = signals.alternate_stacks[self->number % ALTERNATE_STACKS],
                    .ss_size = ALTERNATE_STACK_BYTES};
    RAW_SYSCALL(SYS_sigaltstack, &ours, &old);
    if (!(old.ss_flags & SS_DISABLE))
        RAW_SYSCALL(SYS_sigaltstack, &old, NULL);
}

void signals_activate(struct task *self) {
    signals.alternate_stacks = arena_reserve(ALTERNATE_STACKS * sizeof *signals.alternate_stacks);
    for (size_t i = 0; i < sizeof fatal_signals / sizeof *fatal_signals; i++)
        signals.fatal |= signal_bit(fatal_signals[i]);
    if (this_run.channel->has_client) // That is how the executor ends a server.
        signals.ending = signal_bit(SIGTERM);
    for (signal_set left = signals.fatal | signals.ending | signals.set_early; left;
         left &= left - 1) {
        int signal = __builtin_ctzll(left) + 1;
        struct sigaction found = {.sa_handler = SIG_DFL};
        if (signals.set_early & signal_bit(signal)) {
            if (REAL(sigaction)(signal, NULL, &found) == 0 && found.sa_sigaction != on_signal)
                install(signal, &found, NULL);
        } else if (install(signal, &found, &found) == 0 && found.sa_handler != SIG_DFL) {
            install(signal, &found, NULL);
        }
    }
    signals_bind(self);
}

static void note_early(int signal) {
    if (signal_is_valid(signal))
        signals.set_early |= signal_bit(signal);
}

EXPORT int sigaction(int signal, const struct sigaction *wanted, struct sigaction *old) {
    if (peers_is_guest)
        return REAL(sigaction)(signal, wanted, old);
    if (!this_run.is_active) {
        if (wanted)
            note_early(signal);
        return REAL(sigaction)(signal, wanted, old);
    }
    struct task *self = runtime_enter();
    int result = exchange(signal, wanted, old);
    if (self && wanted && result == 0 && signal_has_handler(signal)) {
        sync_release(self, &signals.actions[signal], EDGE_FORCED);
        if (signals.timed & signal_bit(signal))
            signal_expect_from_timer(signal);
    }
    if (self)
        runtime_leave(self);
    return result;
}

static __sighandler_t set_handler(int signal, __sighandler_t handler, unsigned flags) {
    if (handler == SIG_ERR || !signal_is_valid(signal)) {
        errno = EINVAL;
        return SIG_ERR;
    }
    struct sigaction wanted = {.sa_handler = handler, .sa_flags = (int)flags}, old;
    if (signals.interrupting & signal_bit(signal))
        wanted.sa_flags &= ~SA_RESTART;
    return sigaction(signal, &wanted, &old) == 0 ? old.sa_handler : SIG_ERR;
}

EXPORT __sighandler_t signal(int number, __sighandler_t handler) {
    return set_handler(number, handler, SA_RESTART);
}

EXPORT __sighandler_t bsd_signal(int number, __sighandler_t handler) {
    return set_handler(number, handler, SA_RESTART);
}

EXPORT __sighandler_t sysv_signal(int number, __sighandler_t handler) {
    return set_handler(number, handler, SA_RESETHAND | SA_NODEFER);
}

// What signal() is under a strict -std=.
EXPORT __sighandler_t __sysv_signal(int number, __sighandler_t handler) {
    return set_handler(number, handler, SA_RESETHAND | SA_NODEFER);
}

EXPORT int sigignore(int number) { return set_handler(number, SIG_IGN, 0) == SIG_ERR ? -1 : 0; }

EXPORT __sighandler_t sigset(int number, __sighandler_t handler) {
    sigset_t set, before;
    struct sigaction old;
    sigemptyset(&set);
    if (sigaddset(&set, number) != 0 || sigaction(number, NULL, &old) != 0)
        return SIG_ERR;
    if (handler != SIG_HOLD && set_handler(number, handler, 0) == SIG_ERR)
        return SIG_ERR;
    sigprocmask(handler == SIG_HOLD ? SIG_BLOCK : SIG_UNBLOCK, &set, &before);
    return sigismember(&before, number) ? SIG_HOLD : old.sa_handler;
}

EXPORT int siginterrupt(int number, int interrupts) {
    struct sigaction action;
    if (sigaction(number, NULL, &action) != 0)
        return -1;
    signal_set bit = signal_bit(number);
    signals.interrupting = interrupts ? signals.interrupting | bit : signals.interrupting & ~bit;
    action.sa_flags = interrupts ? action.sa_flags & ~SA_RESTART : action.sa_flags | SA_RESTART;
    return sigaction(number, &action, NULL);
}
