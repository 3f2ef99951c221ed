// runtime/signals.h: what the scheduler needs from the model of signals and timers.
//
// A program's handler runs only in a thread that holds the turn. Callers are inside the runtime.
#pragma once

#include "runtime/thread.h"

enum signal_effect { SIGNAL_NONE_RAN, SIGNAL_RESTARTS, SIGNAL_INTERRUPTS };

// Installs our handlers in a process that has just become active; report/crash.h gets the fatal
// signals that the program does not handle.
void signals_activate(struct thread *self);

// Gives a new thread its parent's signal state; `parent` may be NULL. The thread has not started.
void signals_inherit(struct thread *child, const struct thread *parent);

// Called in each new thread itself, so that an overflow of its stack can be reported.
void signals_bind(struct thread *self);

// Clears ERRAND_SIGNAL and runs the thread's pending handlers, outside the runtime. Keeps errno.
enum signal_effect signals_deliver(struct thread *self);

// After wait_alert(): passes the signals that arrived from outside to threads, and wakes those.
void signals_collect(void);

// When the next timer (alarm, setitimer, timer_create, timerfd) expires, or WAIT_NEVER.
extern uint64_t timers_next_ns;

// Fires the timers that are due. Called once the clock has reached timers_next_ns.
void timers_fire(void);

// Whether a signal from another process of the run (a child, a client's end) could still come.
bool signals_expected(void);
