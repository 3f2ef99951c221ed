// common/base/failure.h: keeps a bug in conzz from passing for a finding, or for a clean run.
#pragma once

#include <stdbool.h>

#define FAILURE_ADVICE "please report this as a bug in conzz"

// From now on, in this process and its forks: a crash, an abort, a failed assertion, g_error() or a
// failed precondition of GLib's says so on stderr after `name`, and exits with `status`.
void failure_catch(const char *name, int status);

// For a process whose parent speaks for it: each of those calls `last_act`, in a signal handler,
// and then ends the process by its signal.
void failure_pass_on(void (*last_act)(void));

// Whether a process of ours that has ended with `wait_status` crashed, and was not just killed.
bool failure_is_crash(int wait_status);
