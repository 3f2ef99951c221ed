// The way of a signal from its sender to a thread that holds the turn.
#include <errno.h>
#include <ucontext.h>

#include "runtime/arch/registers.h"
#include "runtime/base/raw_syscall.h"
#include "runtime/base/run.h"
#include "runtime/core/events.h"
#include "runtime/core/scheduler.h"
#include "runtime/core/turn.h"
#include "runtime/core/wait.h"
#include "runtime/memory/arena.h"
#include "runtime/models/libc/peers.h"
#include "runtime/models/signal/signal.h"
#include "runtime/observers/races/sync.h"
#include "runtime/observers/races/vector_clock.h"

// The inbox is emptied at the next scheduling point, so only a flood of signals fills it.
enum { INBOX_SIZE = 256, FIRST_REAL_TIME_SIGNAL = 32 };

// Signals that the kernel has delivered to our handler. Any thread adds; the turn's holder takes.
static struct arrival {
    _Atomic bool is_filled;
    bool is_for_thread;
    struct task *receiver;
    siginfo_t info;
} inbox[INBOX_SIZE] SPARSE;

static struct { _Atomic unsigned added, taken; } arrivals;

static THREAD_LOCAL volatile bool is_unblocking;

void signals_inherit(struct task *child, const struct task *parent) {
    task_signals(child)->blocked = parent ? task_signals(parent)->blocked : 0;
}

void signal_release(struct task *self) { sync_release(self, inbox, EDGE_HAPPENS); }
void signal_acquire(struct task *self) { sync_acquire(self, inbox, EDGE_HAPPENS); }

// The kernel lets a thread forge only some codes; for the others the details are lost.
static void send_for_real(const struct task *target, const siginfo_t *info) {
    long pid = RAW_SYSCALL(SYS_getpid);
    int signal = info->si_signo;
    if (target && RAW_SYSCALL(SYS_rt_tgsigqueueinfo, pid, target->carrier.tid, signal, info) != 0)
        RAW_SYSCALL(SYS_tgkill, pid, target->carrier.tid, signal);
    if (!target && RAW_SYSCALL(SYS_rt_sigqueueinfo, pid, signal, info) != 0)
        RAW_SYSCALL(SYS_kill, pid, signal);
}

static bool accepts(struct task *task, int signal) {
    const struct task_signals *state = task_signals(task);
    return state->accepts && (state->awaited & signal_bit(signal));
}

static bool can_take(struct task *task, int signal) {
    if (task->is_proxy)
        return false;
    return accepts(task, signal) || !(task_signals(task)->blocked & signal_bit(signal));
}

// Linux prefers the first thread, or for a timer on CPU time the one that runs. One that is loose
// may not come back for a long time.
static struct task *choose_receiver(int signal) {
    struct task *best = scheduler.holder;
    if ((signal == SIGPROF || signal == SIGVTALRM) && best->state == TASK_READY &&
        can_take(best, signal) && !plan_has(PLAN_FIRST_MODELS))
        return best;
    best = NULL;
    for (unsigned i = 0; i < tasks.live.count; i++) {
        struct task *task = tasks.live.items[i];
        if (!can_take(task, signal))
            continue;
        bool is_loose = task->state == TASK_LOOSE;
        if (!best ||
            (is_loose == (best->state == TASK_LOOSE) ? task->number < best->number : !is_loose))
            best = task;
    }
    return best;
}

static void enqueue(struct task *task, const siginfo_t *info, bool is_for_process) {
    struct queued_signal **link = &task_signals(task)->queue;
    for (; *link && (*link)->info.si_signo <= info->si_signo; link = &(*link)->next)
        if ((*link)->info.si_signo == info->si_signo && info->si_signo < FIRST_REAL_TIME_SIGNAL)
            return;
    struct queued_signal *added = arena_allocate(sizeof *added);
    *added = (struct queued_signal){.info = *info, .is_for_process = is_for_process, .next = *link};
    *link = added;
    if (!accepts(task, info->si_signo))
        atomic_fetch_or(&task->pending, PENDING_SIGNAL);
    wait_wake_task(task);
}

void signal_send(struct task *target, const siginfo_t *info) {
    int signal = info->si_signo;
    struct task *receiver = target ? target : choose_receiver(signal);
    bool is_ours = receiver && can_take(receiver, signal) &&
                   (accepts(receiver, signal) || signal_has_handler(signal));
    // A thread that has not started has no id, and passes the signal on when it does start.
    if (is_ours ? receiver->state != TASK_LOOSE : target && !target->carrier.tid) {
        enqueue(receiver, info, !target);
        return;
    }
    send_for_real(is_ours ? receiver : target, info);
    wait_poll(); // For a signalfd, which only the receiver itself can see ready.
    if (target)
        wait_wake_task(target);
}

void signal_record(const siginfo_t *info, const ucontext_t *context) {
    struct task *receiver = task_self;
    if (receiver && !is_unblocking)
        task_signals(receiver)->blocked = signal_set_of(&context->uc_sigmask);
    bool runs_now =
        receiver && !receiver->carrier.in_runtime && registers_show_system_call(context);
    unsigned index = atomic_load(&arrivals.added);
    do {
        if (index - atomic_load(&arrivals.taken) >= INBOX_SIZE)
            return;
    } while (!atomic_compare_exchange_weak(&arrivals.added, &index, index + 1));
    struct arrival *arrival = &inbox[index % INBOX_SIZE];
    arrival->info = *info;
    arrival->receiver = receiver;
    arrival->is_for_thread = runs_now || is_unblocking || info->si_code == SI_TKILL ||
                             info->si_signo == SIGPIPE || info->si_signo == SIGXFSZ;
    atomic_store(&arrival->is_filled, true);
    if (runs_now) {
        struct task *self = runtime_enter();
        signals_collect();
        runtime_leave(self);
    } else if (!is_unblocking) {
        wait_alert();
    }
}

void signals_collect(void) {
    for (;;) {
        struct arrival *arrival = &inbox[atomic_load(&arrivals.taken) % INBOX_SIZE];
        if (!atomic_load(&arrival->is_filled))
            return;
        siginfo_t info = arrival->info;
        struct task *receiver = arrival->is_for_thread ? arrival->receiver : NULL;
        atomic_store(&arrival->is_filled, false);
        atomic_fetch_add(&arrivals.taken, 1);
        if (receiver && receiver->state != TASK_ENDED)
            enqueue(receiver, &info, false);
        else if ((receiver = choose_receiver(info.si_signo)))
            enqueue(receiver, &info, true);
        else
            signal_send(NULL, &info);
    }
}

static bool take(struct task *self, signal_set set, struct queued_signal *taken) {
    for (struct queued_signal **link = &task_signals(self)->queue; *link; link = &(*link)->next) {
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

bool signal_dequeue(struct task *self, signal_set set, siginfo_t *info) {
    struct queued_signal taken;
    if (!take(self, set, &taken))
        return false;
    *info = taken.info;
    return true;
}

enum signal_effect signals_deliver(struct task *self) {
    int saved = errno;
    struct task_signals *state = task_signals(self);
    enum signal_effect effect = SIGNAL_NONE_RAN;
    struct queued_signal taken;
    while (take(self, state->accepts ? ~state->awaited : ~(signal_set)0, &taken)) {
        // PENDING_SIGNAL stays set meanwhile, in case the handler jumps away from those that are
        // left.
        signal_set awaited = state->awaited;
        state->awaited = 0;
        enum signal_effect ran = signal_run_handler(self, &taken.info, NULL);
        state->awaited = awaited;
        if (ran == SIGNAL_NONE_RAN)
            signal_send(taken.is_for_process ? NULL : self, &taken.info);
        if (ran > effect)
            effect = ran;
    }
    atomic_fetch_and(&self->pending, ~(uint32_t)PENDING_SIGNAL);
    errno = saved;
    return effect;
}

void signal_point(struct task *self, const struct wait *wait) {
    wait_point_using(self, wait->call, wait->operation, wait->object, wait->used);
    if (!(self->pending & PENDING_SIGNAL))
        return;
    struct intent intent = self->intent;
    signals_deliver(self);
    self->intent = intent;
    self->visit = intent.point->visits++;
    self->ordinal = 0;
}

signal_set signal_change_mask(struct task *self, int how, signal_set set) {
    // libc keeps two signals for itself, which it never lets a program block.
    if (how != SIG_UNBLOCK)
        set &= ~(signal_bit(SIGKILL) | signal_bit(SIGSTOP) | signal_bit(FIRST_REAL_TIME_SIGNAL) |
                 signal_bit(FIRST_REAL_TIME_SIGNAL + 1));
    signal_set old = 0;
    is_unblocking = true;
    RAW_SYSCALL(SYS_rt_sigprocmask, how, &set, &old, sizeof set);
    is_unblocking = false;
    task_signals(self)->blocked = how == SIG_SETMASK ? set
                                  : how == SIG_BLOCK ? old | set
                                                     : old & ~set;
    if (atomic_load(&arrivals.added) != atomic_load(&arrivals.taken))
        signals_collect();
    return old;
}

bool signals_expected(void) {
    signal_set awaited = 0;
    for (unsigned i = 0; i < tasks.live.count; i++)
        awaited |= task_signals(tasks.live.items[i])->awaited;
    // A program that waits to be told to stop is idle, not deadlocked.
    if (awaited & (signal_bit(SIGINT) | signal_bit(SIGTERM)))
        return true;
    return (awaited | signal_handled_set()) && peers_may_act();
}

void signals_forked(struct task *self) {
    for (unsigned i = arrivals.taken; i != arrivals.added; i++)
        inbox[i % INBOX_SIZE].is_filled = false;
    arrivals.taken = arrivals.added;
    task_signals(self)->queue = NULL;
}
