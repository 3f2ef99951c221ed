// The way of a signal from its sender to a thread that holds the turn.
#include <errno.h>
#include <ucontext.h>

#include "runtime/base/arena.h"
#include "runtime/base/raw_syscall.h"
#include "runtime/check/sync.h"
#include "runtime/interpose/peers.h"
#include "runtime/interpose/signal/signal.h"
#include "runtime/schedule/wait.h"

enum { INBOX_SIZE = 256, FIRST_REAL_TIME_SIGNAL = 32 };

// Signals that the kernel has delivered to our handler. Any thread adds; the turn's holder takes.
static struct arrival {
    _Atomic bool is_filled;
    bool is_for_thread;
    struct thread *receiver;
    siginfo_t info;
} inbox[INBOX_SIZE] SPARSE;
static _Atomic unsigned inbox_added, inbox_taken;

static THREAD_LOCAL volatile bool is_unblocking;

struct thread_signals *signal_state(struct thread *thread) {
    if (!thread->signals)
        thread->signals = arena_allocate(sizeof *thread->signals);
    return thread->signals;
}

void signals_inherit(struct thread *child, const struct thread *parent) {
    signal_state(child)->blocked = parent && parent->signals ? parent->signals->blocked : 0;
}

void signal_release(struct thread *self) { sync_release(self, inbox, EDGE_HAPPENS); }
void signal_acquire(struct thread *self) { sync_acquire(self, inbox, EDGE_HAPPENS); }

// The kernel lets a thread forge only some codes; for the others the details are lost.
static void send_for_real(const struct thread *target, const siginfo_t *info) {
    long pid = RAW_SYSCALL(SYS_getpid);
    int signal = info->si_signo;
    if (target && RAW_SYSCALL(SYS_rt_tgsigqueueinfo, pid, target->tid, signal, info) != 0)
        RAW_SYSCALL(SYS_tgkill, pid, target->tid, signal);
    if (!target && RAW_SYSCALL(SYS_rt_sigqueueinfo, pid, signal, info) != 0)
        RAW_SYSCALL(SYS_kill, pid, signal);
}

static bool accepts(struct thread *thread, int signal) {
    const struct thread_signals *state = signal_state(thread);
    return state->accepts && (state->awaited & signal_bit(signal));
}

static bool can_take(struct thread *thread, int signal) {
    return accepts(thread, signal) || !(signal_state(thread)->blocked & signal_bit(signal));
}

// Linux prefers the first thread. One that is loose may not come back for a long time.
static struct thread *choose_receiver(int signal) {
    struct thread *best = NULL;
    for (unsigned i = 0; i < threads_live.count; i++) {
        struct thread *thread = threads_live.items[i];
        if (!can_take(thread, signal))
            continue;
        bool is_loose = thread->state == THREAD_LOOSE;
        if (!best ||
            (is_loose == (best->state == THREAD_LOOSE) ? thread->number < best->number : !is_loose))
            best = thread;
    }
    return best;
}

static void enqueue(struct thread *thread, const siginfo_t *info, bool is_for_process) {
    struct queued_signal **link = &signal_state(thread)->queue;
    for (; *link && (*link)->info.si_signo <= info->si_signo; link = &(*link)->next)
        if ((*link)->info.si_signo == info->si_signo && info->si_signo < FIRST_REAL_TIME_SIGNAL)
            return;
    struct queued_signal *added = arena_allocate(sizeof *added);
    *added = (struct queued_signal){.info = *info, .is_for_process = is_for_process, .next = *link};
    *link = added;
    if (!accepts(thread, info->si_signo))
        atomic_fetch_or(&thread->errands, ERRAND_SIGNAL);
    wait_wake_thread(thread);
}

void signal_send(struct thread *target, const siginfo_t *info) {
    int signal = info->si_signo;
    struct thread *receiver = target ? target : choose_receiver(signal);
    bool is_ours = receiver && can_take(receiver, signal) &&
                   (accepts(receiver, signal) || signal_has_handler(signal));
    // A thread that has not started has no id, and passes the signal on when it does start.
    if (is_ours ? receiver->state != THREAD_LOOSE : target && !target->tid) {
        enqueue(receiver, info, !target);
        return;
    }
    send_for_real(is_ours ? receiver : target, info);
    wait_poll(); // For a signalfd, which only the receiver itself can see ready.
    if (target)
        wait_wake_thread(target);
}

// Whether the signal found the thread in a system call that we do not model, and that may last.
static bool interrupted_system_call(const ucontext_t *context) {
    const unsigned char *next = (const unsigned char *)context->uc_mcontext.gregs[REG_RIP];
    greg_t result = context->uc_mcontext.gregs[REG_RAX];
    bool will_restart = next[0] == 0x0f && next[1] == 0x05;
    return will_restart ||
           ((result == -EINTR || result == -EPIPE) && next[-2] == 0x0f && next[-1] == 0x05);
}

void signal_record(const siginfo_t *info, const ucontext_t *context) {
    struct thread *receiver = thread_self;
    if (receiver && receiver->signals && !is_unblocking)
        receiver->signals->blocked = signal_set_of(&context->uc_sigmask);
    bool runs_now = receiver && !receiver->in_runtime && interrupted_system_call(context);
    unsigned index = atomic_load(&inbox_added);
    do {
        if (index - atomic_load(&inbox_taken) >= INBOX_SIZE)
            return;
    } while (!atomic_compare_exchange_weak(&inbox_added, &index, index + 1));
    struct arrival *arrival = &inbox[index % INBOX_SIZE];
    arrival->info = *info;
    arrival->receiver = receiver;
    arrival->is_for_thread = runs_now || is_unblocking || info->si_code == SI_TKILL ||
                             info->si_signo == SIGPIPE || info->si_signo == SIGXFSZ;
    atomic_store(&arrival->is_filled, true);
    if (runs_now) {
        struct thread *self = runtime_enter();
        signals_collect();
        runtime_leave(self);
    } else if (!is_unblocking) {
        wait_alert();
    }
}

void signals_collect(void) {
    for (;;) {
        struct arrival *arrival = &inbox[atomic_load(&inbox_taken) % INBOX_SIZE];
        if (!atomic_load(&arrival->is_filled))
            return;
        siginfo_t info = arrival->info;
        struct thread *receiver = arrival->is_for_thread ? arrival->receiver : NULL;
        atomic_store(&arrival->is_filled, false);
        atomic_fetch_add(&inbox_taken, 1);
        if (receiver && receiver->state != THREAD_ENDED)
            enqueue(receiver, &info, false);
        else if ((receiver = choose_receiver(info.si_signo)))
            enqueue(receiver, &info, true);
        else
            signal_send(NULL, &info);
    }
}

static bool take(struct thread *self, signal_set set, struct queued_signal *taken) {
    for (struct queued_signal **link = &signal_state(self)->queue; *link; link = &(*link)->next) {
        struct queued_signal *found = *link;
        if (set & signal_bit(found->info.si_signo)) {
            *taken = *found;
            *link = found->next;
            arena_recycle(found, sizeof *found);
            return true;
        }
    }
    return false;
}

bool signal_dequeue(struct thread *self, signal_set set, siginfo_t *info) {
    struct queued_signal taken;
    if (!take(self, set, &taken))
        return false;
    *info = taken.info;
    return true;
}

enum signal_effect signals_deliver(struct thread *self) {
    int saved = errno;
    struct thread_signals *state = signal_state(self);
    enum signal_effect effect = SIGNAL_NONE_RAN;
    struct queued_signal taken;
    while (take(self, state->accepts ? ~state->awaited : ~(signal_set)0, &taken)) {
        // The errand stays set meanwhile, in case the handler jumps away from those that are left.
        signal_set awaited = state->awaited;
        state->awaited = 0;
        enum signal_effect ran = signal_run_handler(self, &taken.info, NULL);
        state->awaited = awaited;
        if (ran == SIGNAL_NONE_RAN)
            signal_send(taken.is_for_process ? NULL : self, &taken.info);
        if (ran > effect)
            effect = ran;
    }
    atomic_fetch_and(&self->errands, ~(uint32_t)ERRAND_SIGNAL);
    errno = saved;
    return effect;
}

void signal_point(struct thread *self, const struct wait *wait) {
    wait_point(self, wait->call, wait->operation, wait->object);
    if (!(self->errands & ERRAND_SIGNAL))
        return;
    struct intent intent = self->intent;
    signals_deliver(self);
    self->intent = intent;
    self->visit = intent.point->visits++;
    self->turn = 0;
}

signal_set signal_change_mask(struct thread *self, int how, signal_set set) {
    // libc keeps two signals for itself, which it never lets a program block.
    if (how != SIG_UNBLOCK)
        set &= ~(signal_bit(SIGKILL) | signal_bit(SIGSTOP) | signal_bit(FIRST_REAL_TIME_SIGNAL) |
                 signal_bit(FIRST_REAL_TIME_SIGNAL + 1));
    signal_set old = 0;
    is_unblocking = true;
    RAW_SYSCALL(SYS_rt_sigprocmask, how, &set, &old, sizeof set);
    is_unblocking = false;
    signal_state(self)->blocked = how == SIG_SETMASK ? set
                                  : how == SIG_BLOCK ? old | set
                                                     : old & ~set;
    if (atomic_load(&inbox_added) != atomic_load(&inbox_taken))
        signals_collect();
    return old;
}

bool signals_expected(void) {
    signal_set awaited = 0;
    for (unsigned i = 0; i < threads_live.count; i++)
        awaited |= signal_state(threads_live.items[i])->awaited;
    // A program that waits to be told to stop is idle, not deadlocked.
    if (awaited & (signal_bit(SIGINT) | signal_bit(SIGTERM)))
        return true;
    return (awaited | signal_handled_set()) && peers_exist();
}

void signals_forked(struct thread *self) {
    for (unsigned i = inbox_taken; i != inbox_added; i++)
        inbox[i % INBOX_SIZE].is_filled = false;
    inbox_taken = inbox_added;
    signal_state(self)->queue = NULL;
}
