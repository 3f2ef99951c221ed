// runtime/models/libc/random.h: the same "random" bytes in every run.
#pragma once

#include "runtime/core/task.h"

// Each thread has its own stream, so what it draws does not depend on the schedule.
void random_fill(const struct task *self, void *bytes, size_t size);
