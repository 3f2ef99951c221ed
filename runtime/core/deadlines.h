// runtime/core/deadlines.h: the blocked threads whose waits have a deadline, earliest first.
#pragma once

#include "runtime/core/task.h"

extern struct deadlines {
    uint64_t earliest_ns;  // WAIT_NEVER if there is none.
    struct task_list heap; // Binary: no thread comes before its parent.
} deadlines;

// A thread's deadline stays the same from the one call to the other.
void deadlines_add(struct task *task);
void deadlines_remove(const struct task *task);

// Of equals, the oldest thread. There is at least one.
struct task *deadlines_first(void);

void deadlines_reset(void);
