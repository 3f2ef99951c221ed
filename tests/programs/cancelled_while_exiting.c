// Once a thread has called pthread_exit, a cancellation no longer cuts its clean-up short.
// EXPECT: clean
#include <assert.h>
#include <pthread.h>
#include <unistd.h>

static int begun, finished;

static void tidy(void *unused) {
    (void)unused;
    begun++;
    usleep(1000);
    finished++;
}

static void *leave(void *result) {
    pthread_cleanup_push(tidy, NULL);
    pthread_exit(result);
    pthread_cleanup_pop(0);
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, leave, NULL);
    pthread_cancel(thread);
    pthread_join(thread, NULL);
    assert(begun == 1 && finished == 1);
}
