// runtime/models/sync/mutex.h: the parts of the mutex model that a condition wait needs.
#pragma once

#include "runtime/core/task.h"

// Neither offers the turn first. Both return what their pthread function would.
int mutex_release(struct task *self, pthread_mutex_t *mutex);
int mutex_retake(struct task *self, pthread_mutex_t *mutex, const char *call);
