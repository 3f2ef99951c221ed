// runtime/models/sync/thread.h: the model of pthread_create, which entry/ exports.
#pragma once

#include "runtime/core/task.h"

int thread_create(struct task *self, pthread_t *handle, const pthread_attr_t *given,
                  void *(*routine)(void *), void *argument);
