// runtime/schedule/deadlines.h: the blocked threads whose waits have a deadline, earliest first.
#pragma once

#include "runtime/schedule/wait.h"

// The first one's deadline, or WAIT_NEVER if there is none.
extern uint64_t deadlines_earliest_ns;

// A thread's deadline stays the same from the one call to the other.
void deadlines_add(struct thread *thread);
void deadlines_remove(const struct thread *thread);

// Of equals, the oldest thread. There is at least one.
struct thread *deadlines_first(void);

void deadlines_reset(void);
