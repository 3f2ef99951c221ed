// runtime/interpose/mutex.h: the parts of the mutex model that a condition wait needs.
#pragma once

#include "runtime/thread.h"

// Neither offers the turn first. Both return what their pthread function would.
int mutex_release(struct thread *self, pthread_mutex_t *mutex);
int mutex_retake(struct thread *self, pthread_mutex_t *mutex, const char *call);
