// common/keeper/children.h: the processes below the keeper, and how they are ended.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

// A child that the keeper started.
struct child {
    pid_t pid; // 0 when there is none. Unless it is a debugger, also the id of its process group.
    bool has_ended;
    int status;
};

struct children {
    struct child target;
    struct child helper; // The client or a fixture.
    GArray *spared;      // Of pid_t: what fixtures left running for the runs to use.
};

// Notes which children have ended, without waiting.
void children_reap(struct children *children);

// Spares all that is running now from children_end_*().
void children_spare_all(struct children *children);

// Each returns once the processes are gone. Orphans come to the keeper, so none can slip away.
void children_end_helper(struct children *children); // And all else but the target's processes.
void children_end_all(struct children *children);

// Safe in a signal handler. Does not wait, and misses a process that has left its group.
void children_kill_groups(const struct children *children);
