// pthread_create, which may be the first that we hear of a process.
#include <pthread.h>

#include "runtime/base/run.h"
#include "runtime/core/turn.h"
#include "runtime/entry/process.h"
#include "runtime/models/sync/thread.h"
#include "runtime/program/real.h"

// A library's constructor may get here before any module has loaded, and before ours has run.
EXPORT int pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
                          void *(*routine)(void *), void *argument) {
    process_start();
    if (!this_run.is_active && process_has_instrumented_module())
        process_activate();
    struct task *self = runtime_enter();
    if (!self)
        return REAL(pthread_create)(handle, attributes, routine, argument);
    int error = thread_create(self, handle, attributes, routine, argument);
    runtime_leave_quietly(self);
    return error;
}
