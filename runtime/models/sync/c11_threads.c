// <threads.h>. libc builds it on its own pthread functions, past ours, so we build it again.
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <threads.h>

#include "runtime/base/compiler.h"

static int to_status(int error) {
    switch (error) {
    case 0:
        return thrd_success;
    case EBUSY:
        return thrd_busy;
    case ETIMEDOUT:
        return thrd_timedout;
    case ENOMEM:
        return thrd_nomem;
    default:
        return thrd_error;
    }
}

// An int result travels in the low half of a pointer, so the routine needs no wrapper.
EXPORT int thrd_create(thrd_t *thread, thrd_start_t routine, void *argument) {
    union {
        thrd_start_t c11;
        void *(*posix)(void *);
    } start = {routine};
    return to_status(pthread_create(thread, NULL, start.posix, argument));
}

EXPORT int thrd_join(thrd_t thread, int *result) {
    void *value = NULL;
    int error = pthread_join(thread, &value);
    if (!error && result)
        *result = (int)(intptr_t)value;
    return to_status(error);
}

EXPORT int thrd_detach(thrd_t thread) { return to_status(pthread_detach(thread)); }
EXPORT void thrd_exit(int result) { pthread_exit((void *)(intptr_t)result); }
EXPORT void thrd_yield(void) { sched_yield(); }

EXPORT int thrd_sleep(const struct timespec *span, struct timespec *left) {
    int error = clock_nanosleep(CLOCK_REALTIME, 0, span, left);
    return error == 0 ? 0 : error == EINTR ? -1 : -2;
}

EXPORT void call_once(once_flag *flag, void (*routine)(void)) {
    pthread_once((pthread_once_t *)flag, routine);
}

EXPORT int mtx_init(mtx_t *mutex, int type) {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    if (type & mtx_recursive)
        pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
    return to_status(pthread_mutex_init((pthread_mutex_t *)mutex, &attributes));
}

EXPORT void mtx_destroy(mtx_t *mutex) { pthread_mutex_destroy((pthread_mutex_t *)mutex); }
EXPORT int mtx_lock(mtx_t *mutex) {
    return to_status(pthread_mutex_lock((pthread_mutex_t *)mutex));
}

EXPORT int mtx_trylock(mtx_t *mutex) {
    return to_status(pthread_mutex_trylock((pthread_mutex_t *)mutex));
}

EXPORT int mtx_timedlock(mtx_t *restrict mutex, const struct timespec *restrict at) {
    return to_status(pthread_mutex_timedlock((pthread_mutex_t *)mutex, at));
}

EXPORT int mtx_unlock(mtx_t *mutex) {
    return to_status(pthread_mutex_unlock((pthread_mutex_t *)mutex));
}

EXPORT int cnd_init(cnd_t *cond) {
    return to_status(pthread_cond_init((pthread_cond_t *)cond, NULL));
}
EXPORT void cnd_destroy(cnd_t *cond) { pthread_cond_destroy((pthread_cond_t *)cond); }
EXPORT int cnd_signal(cnd_t *cond) {
    return to_status(pthread_cond_signal((pthread_cond_t *)cond));
}

EXPORT int cnd_broadcast(cnd_t *cond) {
    return to_status(pthread_cond_broadcast((pthread_cond_t *)cond));
}

EXPORT int cnd_wait(cnd_t *cond, mtx_t *mutex) {
    return to_status(pthread_cond_wait((pthread_cond_t *)cond, (pthread_mutex_t *)mutex));
}

EXPORT int cnd_timedwait(cnd_t *restrict cond, mtx_t *restrict mutex,
                         const struct timespec *restrict at) {
    return to_status(pthread_cond_timedwait((pthread_cond_t *)cond, (pthread_mutex_t *)mutex, at));
}
