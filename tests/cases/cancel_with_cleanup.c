// EXPECT: clean
// NEEDS: libc
// ABOUT: Threads cancelled in a condition wait and in a pipe read run cleanup handlers and TLS
// destructors that touch shared counts only under the lock.
#define _GNU_SOURCE
#include <assert.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
static pthread_key_t scratch_key;
static int channel[2], cleanups, destructors;

static void drop_scratch(void *value) {
    pthread_mutex_lock(&lock);
    destructors += *(const int *)value;
    pthread_mutex_unlock(&lock);
}

static void count_and_unlock(void *unused) {
    cleanups++; /* a cancelled condition wait has retaken the lock */
    pthread_mutex_unlock(&lock);
}

static void lock_and_count(void *unused) {
    pthread_mutex_lock(&lock);
    count_and_unlock(unused);
}

static void *idle_worker(void *weight) {
    pthread_setspecific(scratch_key, weight);
    pthread_mutex_lock(&lock);
    pthread_cleanup_push(count_and_unlock, NULL);
    for (;;)
        pthread_cond_wait(&never, &lock);
    pthread_cleanup_pop(1);
    return NULL;
}

static void *pipe_reader(void *weight) {
    char byte;
    pthread_setspecific(scratch_key, weight);
    pthread_cleanup_push(lock_and_count, NULL);
    while (read(channel[0], &byte, 1) != 0) {
    }
    pthread_cleanup_pop(1);
    return NULL;
}

int main(void) {
    static int weights[2] = {1, 10};
    if (pipe(channel) != 0)
        return 0;
    pthread_key_create(&scratch_key, drop_scratch);
    pthread_t t[2];
    pthread_create(&t[0], NULL, idle_worker, &weights[0]);
    pthread_create(&t[1], NULL, pipe_reader, &weights[1]);
    while (write(channel[1], "x", 1) != 1) {
    }
    for (int i = 0; i < 2; i++)
        pthread_cancel(t[i]);
    for (int i = 0; i < 2; i++) {
        void *outcome;
        pthread_join(t[i], &outcome);
        assert(outcome == PTHREAD_CANCELED);
    }
    assert(cleanups == 2 && destructors == 11);
    return 0;
}
