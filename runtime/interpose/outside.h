// runtime/interpose/outside.h: whether other processes take part in what this one waits for.
//
// Virtual time must not skip past a peer that runs in real time, and a wait that a peer can end is
// no deadlock.
#pragma once

#include <stdbool.h>

// This process is the child of a fork, and has not executed another program.
extern bool outside_is_forked;

// Call it before starting a child process.
void outside_note_child(void);

// Whether a child of this process is still running, or waits to be reaped.
bool outside_has_children(void);

// Whether this process was forked or has children, and so may keep step with them by sleeping.
bool outside_has_relatives(void);

// Whether a relative, a script or the executor could send this process a signal.
bool outside_may_signal(void);

// The calling thread has looked at something outside and found it not ready.
void outside_note_poll(void);

// Whether the calling thread's next sleep must take real time, because it waits for a peer.
bool outside_paces_sleep(void);

// A wait_attempt for a wait that nothing but time or a signal ends.
bool outside_never_ready(void *unused);

// In the child of a fork.
void outside_forked(void);
