// runtime/interpose/time/sleep.h: the one sleep behind all others.
#pragma once

#include "runtime/thread.h"

// A cancellation point. Returns 0 at the deadline, or EINTR after a signal handler. A deadline that
// has passed makes it a yield.
int sleep_until(struct thread *self, const char *call, uint64_t deadline_ns);
