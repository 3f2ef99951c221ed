// common/keeper/guard.h: has the kernel stop each call on a file until the keeper has judged it.
//
// That covers raw system calls, static programs and every child. If the keeper dies, such calls
// fail. A path is read before the kernel uses it, so this stops accidents, not hostile code.
#pragma once

#include <glib.h>

#include "common/keeper/file_calls.h"

// Returns 0 to let the call go ahead, or the errno value with which it is to fail. `unread` is 0,
// or why its arguments could not be read.
typedef int guard_judge(void *context, pid_t thread, const struct file_call *call, int unread);

struct guard {
    unsigned flags; // Of enum filter_flag.
    int calls;      // Readable while a call waits.
    guard_judge *judge;
    void *context;
};

// Tries the guard on a process. The error is a bare reason.
bool guard_open(struct guard *guard, GError **error);

// As fork(), with the child under the guard.
pid_t guard_fork(const struct guard *guard);

// Answers calls that are waiting.
void guard_serve(const struct guard *guard);
