// runtime/processes/status.h: what /proc tells of another process.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum activity {
    ACTIVITY_GONE, // Its descriptors are closed, and its parent has been told.
    ACTIVITY_RUNS, // Or it waits for the disk, or for the keeper.
    ACTIVITY_SLEEPS,
    ACTIVITY_STOPPED, // By a signal.
};

struct status {
    enum activity activity; // Of all its threads.
    int parent;
    unsigned threads;
    uint64_t cpu_ns; // With that of the children that it has reaped.
    bool handles_alarms;
};

struct status status_of(int pid);
bool status_thread_runs(int tid);

// Whether the kernel keeps from us what a sleeping process waits for, as it does from a server that
// has dropped its rights.
bool status_is_secret(int pid);

// Whether a sleeping process is in a call that only another process can end. Where that is secret,
// only a shell with a child is taken to be.
bool status_awaits_peer(int pid);

// Adds its children to `pids`. Returns false if there is no room, or the kernel does not tell.
bool status_list_children(int pid, int *pids, unsigned *count, unsigned room);

// False in a namespace whose process ids are not those of /proc.
bool status_knows_own_id(void);
