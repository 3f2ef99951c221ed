// Sleeps instead of synchronising. The assertion fails only if the worker is held up for 200 ms.
#include <assert.h>
#include <pthread.h>
#include <unistd.h>

int answer;

static void *worker(void *unused) {
    answer = 42;
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    usleep(200000);
    assert(answer == 42);
    return pthread_join(thread, NULL);
}
