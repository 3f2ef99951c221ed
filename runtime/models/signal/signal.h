// runtime/models/signal/signal.h: the model of signals, as its files and other interposers see
// it.
//
// A thread's real mask is always the program's, so the kernel keeps the signals that are blocked:
// sigpending, signalfd and exec need no model. A signal that a handler is to take waits in its
// thread's queue instead, until that thread holds the turn.
#pragma once

#include <signal.h>
#include <string.h>

#include "runtime/core/events.h"
#include "runtime/core/wait.h"

// A set of signals, as the kernel has it.
typedef uint64_t signal_set;

static inline signal_set signal_bit(int signal) { return (signal_set)1 << (signal - 1); }
static inline bool signal_is_valid(int signal) { return signal > 0 && signal < NSIG; }

static inline signal_set signal_set_of(const sigset_t *set) {
    signal_set bits = 0;
    memcpy(&bits, set, sizeof bits);
    return bits;
}

struct queued_signal {
    siginfo_t info;
    bool is_for_process; // Another thread may take it.
    struct queued_signal *next;
};

struct task_signals {
    signal_set blocked; // A copy of the real mask, for other threads to read.
    signal_set awaited; // While in sigwait, sigsuspend or pause.
    bool accepts;       // It takes the awaited signals itself, instead of running their handlers.
    struct queued_signal *queue;
};

DEFINE_TASK_PART(signals)

// actions.c

// Installs our handlers in a process that has just become active; observers/bugs/crash.h gets the
// fatal signals that the program does not handle.
void signals_activate(struct task *self);

// Called in each new thread itself, so that an overflow of its stack can be reported.
void signals_bind(struct task *self);

// The signals for which the program has a handler, apart from those that report a fault.
signal_set signal_handled_set(void);

// Whether the program has a handler for `signal`.
bool signal_has_handler(int signal);

// A timer is being set. If its signal has a handler, the process's thread is no longer alone.
void signal_expect_from_timer(int signal);

// Runs the program's handler outside the runtime; `context` may be NULL. Returns SIGNAL_NONE_RAN
// if the signal has no handler, or is blocked after all.
enum signal_effect signal_run_handler(struct task *self, siginfo_t *info, void *context);

// delivery.c

// Gives a new thread its parent's mask; `parent` may be NULL. The thread has not started.
void signals_inherit(struct task *child, const struct task *parent);

// Clears PENDING_SIGNAL and runs the thread's handlers, outside the runtime. Keeps errno.
enum signal_effect signals_deliver(struct task *self);

// Passes the signals that arrived from outside to threads, and wakes those.
void signals_collect(void);

// Whether a signal from another process of the run (a child, a client's end) could still come.
bool signals_expected(void);

// Sends a signal from within the process, to `target` or, if that is NULL, to any thread.
void signal_send(struct task *target, const siginfo_t *info);

// For our real handler, on any thread: keeps the signal until signals_collect().
void signal_record(const siginfo_t *info, const ucontext_t *context);

// Takes a signal of `set` from the thread's queue.
bool signal_dequeue(struct task *self, signal_set set, siginfo_t *info);

// Sets the real mask as sigprocmask does, and returns the old one. Signals that this unblocks
// become pending.
signal_set signal_change_mask(struct task *self, int how, signal_set set);

// The scheduling point before a call that signals interrupt. One that comes now is handled before
// the call begins, and so does not interrupt it.
void signal_point(struct task *self, const struct wait *wait);

// What a sender did before the signal happens before what its receiver does after.
void signal_release(struct task *self);
void signal_acquire(struct task *self);

// In the child of a fork: nothing is pending.
void signals_forked(struct task *self);
