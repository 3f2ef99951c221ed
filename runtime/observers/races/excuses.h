// runtime/observers/races/excuses.h: what a program's ThreadSanitizer annotations tell the checks.
#pragma once

#include "runtime/core/task.h"

// Whether the program has declared races on `address` benign, or has asked us to ignore what
// `thread` is doing now.
bool excuses_cover(const struct task *task, uintptr_t address);

// `change` is 1 or -1; these nest.
void excuses_ignore(const struct task *self, int change);

void excuses_add_benign(const void *address, size_t size);
