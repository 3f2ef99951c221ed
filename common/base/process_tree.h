// common/base/process_tree.h: finds the processes below one of ours.
//
// The keeper and the fork server are subreapers, so a process stays below them even after it has
// left its session or lost its parent.
#pragma once

#include <glib.h>
#include <stdint.h>
#include <sys/types.h>

struct process {
    pid_t pid, parent;
    uint64_t start_time; // Tells it from a later process with the same id.
};

// Of struct process, parents first. Leaves out each pid_t in `spared` (may be NULL), with all
// below it.
GArray *process_descendants(pid_t root, const GArray *spared);

// Signals those processes, each by its id. Returns how many there were.
unsigned process_signal_descendants(pid_t root, const GArray *spared, int signal);
