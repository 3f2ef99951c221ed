// Expects a signal to wake the thread that has waited longest.
#include <assert.h>
#include <pthread.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t woken = PTHREAD_COND_INITIALIZER;
static int is_signalled;

static void *wait_once(void *is_first) {
    pthread_mutex_lock(&lock);
    while (!is_signalled)
        pthread_cond_wait(&woken, &lock);
    assert(is_first);
    pthread_mutex_unlock(&lock);
    return NULL;
}

int main(void) {
    pthread_t first, second;
    pthread_create(&first, NULL, wait_once, &first);
    sleep(1);
    pthread_create(&second, NULL, wait_once, NULL);
    sleep(1);
    pthread_mutex_lock(&lock);
    is_signalled = 1;
    pthread_cond_signal(&woken);
    pthread_mutex_unlock(&lock);
    return pthread_join(first, NULL);
}
