// EXPECT: deadlock
// NEEDS: core
// ABOUT: The stop flag is set and broadcast without the mutex, so a worker between its check and
// its wait sleeps for ever.
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t wake = PTHREAD_COND_INITIALIZER;
static atomic_int stopping;
static int queued, finished;

static void *worker(void *arg) {
    pthread_mutex_lock(&lock);
    for (;;) {
        if (queued > 0) {
            queued--;
            finished++;
        } else if (atomic_load(&stopping)) {
            break;
        } else {
            pthread_cond_wait(&wake, &lock);
        }
    }
    pthread_mutex_unlock(&lock);
    return arg;
}

static void submit(void) {
    pthread_mutex_lock(&lock);
    queued++;
    pthread_cond_signal(&wake);
    pthread_mutex_unlock(&lock);
}

static void stop_pool(void) {
#ifdef FIXED
    pthread_mutex_lock(&lock);
    atomic_store(&stopping, 1);
    pthread_mutex_unlock(&lock);
#else
    atomic_store(&stopping, 1);
#endif
    pthread_cond_broadcast(&wake);
}

int main(void) {
    pthread_t t[2];
    for (int i = 0; i < 2; i++)
        pthread_create(&t[i], NULL, worker, NULL);
    for (int i = 0; i < 3; i++)
        submit();
    stop_pool();
    for (int i = 0; i < 2; i++)
        pthread_join(t[i], NULL);
    return finished == 3 ? 0 : 1;
}
