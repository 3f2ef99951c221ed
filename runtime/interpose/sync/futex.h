// runtime/interpose/sync/futex.h: the futex system call.
#pragma once

#include "runtime/thread.h"

// Takes the call's six arguments, and returns its result or -errno.
long futex_call(struct thread *self, const long arguments[6]);
