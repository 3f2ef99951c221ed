// runtime/shortcut/warm_start.h: runs the program's set-up once, and forks runs from its end.
//
// The set-up is all that comes before the first new thread. It runs with every access armed, so
// that the frames that are still open at its end can serve any plan.
#pragma once

#include "runtime/thread.h"

// This process is to become a warm server.
void warm_start_begin(void);

// If it still is, ends it as fork_server_decline() does.
void warm_start_decline(const char *cause);

// Call before a thread is made. In that process, it returns at the start of each run, with the
// run's plan in force; or ends the process, if the set-up has made something that runs cannot
// share.
void warm_start_arrive(struct thread *self);
