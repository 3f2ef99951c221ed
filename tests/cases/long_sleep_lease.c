// EXPECT: clean
// NEEDS: libc
// ABOUT: A thread sleeps 30 seconds (virtual time should skip it, and the clock must agree) while
// another repeats a timed wait; pthread_once orders the set-up.
#define _GNU_SOURCE
#include <assert.h>
#include <pthread.h>
#include <time.h>
#include <unistd.h>

static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static struct timespec granted;
static int grants, expired;

static void grant_lease(void) {
    clock_gettime(CLOCK_MONOTONIC, &granted);
    grants++;
}

static void *expire(void *arg) {
    pthread_once(&once, grant_lease);
    unsigned left = sleep(30);
    while (left)
        left = sleep(left + 1);
    pthread_mutex_lock(&lock);
    expired = 1;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
    return arg;
}

static void *await_expiry(void *arg) {
    struct timespec now;
    pthread_once(&once, grant_lease);
    assert(grants == 1);
    pthread_mutex_lock(&lock);
    while (!expired) {
        clock_gettime(CLOCK_REALTIME, &now);
        now.tv_sec += 7;
        pthread_cond_timedwait(&changed, &lock, &now);
    }
    pthread_mutex_unlock(&lock);
    clock_gettime(CLOCK_MONOTONIC, &now);
    assert(now.tv_sec - granted.tv_sec >= 30);
    return arg;
}

int main(void) {
    pthread_t a, b;
    pthread_create(&a, NULL, expire, NULL);
    pthread_create(&b, NULL, await_expiry, NULL);
    pthread_join(a, NULL);
    pthread_join(b, NULL);
    return 0;
}
