// EXPECT: clean
// NEEDS: core
// ABOUT: Mutexes, read-write locks, condition variables and joins return what POSIX says.
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <time.h>

static pthread_mutex_t checked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static pthread_mutex_t recursive = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static pthread_mutex_t robust;
static pthread_rwlock_t table = PTHREAD_RWLOCK_INITIALIZER;

static struct timespec in_a_minute(clockid_t clock) {
    struct timespec at;
    clock_gettime(clock, &at);
    at.tv_sec += 60;
    return at;
}

// Runs while main holds `checked`, `recursive`, and `table` for reading.
static void *rival(void *arg) {
    struct timespec at = in_a_minute(CLOCK_REALTIME);
    assert(pthread_mutex_unlock(&checked) == EPERM);
    assert(pthread_mutex_trylock(&recursive) == EBUSY);
    assert(pthread_mutex_timedlock(&checked, &at) == ETIMEDOUT);
    assert(pthread_mutex_timedlock(&checked, &(struct timespec){.tv_nsec = -1}) == EINVAL);
    assert(pthread_rwlock_trywrlock(&table) == EBUSY);
    at = in_a_minute(CLOCK_MONOTONIC);
    assert(pthread_rwlock_clockwrlock(&table, CLOCK_MONOTONIC, &at) == ETIMEDOUT);
    assert(pthread_rwlock_rdlock(&table) == 0 && pthread_rwlock_unlock(&table) == 0);
    assert(pthread_join(pthread_self(), NULL) == EDEADLK);
    assert(pthread_mutex_lock(&robust) == 0); // And dies with it.
    return arg;
}

static void wait_in_vain(void) {
    pthread_condattr_t attributes;
    pthread_cond_t never;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&never, &attributes);
    struct timespec at = in_a_minute(CLOCK_MONOTONIC), now;
    int result;
    while ((result = pthread_cond_timedwait(&never, &checked, &at)) == 0) {
    }
    clock_gettime(CLOCK_MONOTONIC, &now);
    assert(result == ETIMEDOUT && now.tv_sec >= at.tv_sec && now.tv_sec < at.tv_sec + 5);
    assert(pthread_mutex_unlock(&checked) == 0);
    assert(pthread_cond_wait(&never, &checked) == EPERM);
}

int main(void) {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&robust, &attributes);
    assert(pthread_mutex_lock(&checked) == 0 && pthread_mutex_lock(&checked) == EDEADLK);
    assert(pthread_mutex_lock(&recursive) == 0 && pthread_mutex_lock(&recursive) == 0);
    assert(pthread_rwlock_wrlock(&table) == 0 && pthread_rwlock_rdlock(&table) == EDEADLK);
    assert(pthread_rwlock_unlock(&table) == 0 && pthread_rwlock_rdlock(&table) == 0);

    pthread_t thread;
    void *result;
    pthread_create(&thread, NULL, rival, &table);
    assert(pthread_join(thread, &result) == 0 && result == &table);
    assert(pthread_mutex_lock(&robust) == EOWNERDEAD && pthread_mutex_consistent(&robust) == 0);
    wait_in_vain();
    return 0;
}
