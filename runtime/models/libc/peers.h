// runtime/models/libc/peers.h: whether other processes take part in what this one waits for.
//
// Virtual time must not skip past a peer that runs in real time, and a wait that a peer can end is
// no deadlock.
#pragma once

#include "runtime/core/task.h"

// This process runs in the memory of its parent, which waits inside the runtime until it executes a
// program or ends. All our state is the parent's.
extern bool peers_is_guest;

// When the process becomes active.
void peers_begin(void);

// Call it before starting a child process.
void peers_note_child(void);

// Whether this process was forked or has unreaped children, and so may keep step with them by
// sleeping.
bool peers_are_related(void);

// Whether a relative, a script or the executor could signal this process or share its objects.
bool peers_exist(void);
bool peers_started_by_script(void);

// Whether one of those could do so while no scheduled thread runs.
bool peers_may_act(void);

// Whether every process of the run has been scheduled, so that no wake of a futex or a condition in
// shared memory can pass us by.
bool peers_wake_by_name(void);
void peers_note_program(void); // One is about to be executed.

// The thread has performed its intent, in a process that shares its turn.
void peers_note_operation(const struct task *self);

// The thread has looked at something outside and found it not ready. One that keeps looking is made
// to wait in real time, so that it neither races through virtual time nor seems to be livelocked.
void peers_note_poll(struct task *self, const char *call, unsigned flags);

// The calling thread has got somewhere, or has waited properly.
void peers_note_progress(void);

// The flags for the calling thread's next sleep. It may have to take real time, because it waits
// for a peer, or because a parent may be timing it.
unsigned peers_pace_sleep(void);

// A wait_attempt for a wait that nothing but time or a signal ends.
bool peers_never_ready(void *unused);

// In the child of a fork.
void peers_forked(void);
