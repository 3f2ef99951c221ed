// runtime/models/sync/futex.h: the futex system call.
#pragma once

#include "runtime/core/task.h"

// Takes the call's six arguments, and returns its result or -errno.
long futex_call(struct task *self, const long arguments[6]);
