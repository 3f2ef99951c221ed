// runtime/interpose/system/random.h: the same "random" bytes in every run.
#pragma once

#include "runtime/thread.h"

// Each thread has its own stream, so what it draws does not depend on the schedule.
void random_fill(const struct thread *self, void *bytes, size_t size);
