// Fails if its worker is not done within five seconds, and has a race that takes longer to prove.
#include <pthread.h>
#include <unistd.h>

volatile int is_done;

static void *worker(void *unused) {
    is_done = 1;
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    sleep(5);
    int was_done = is_done;
    pthread_join(thread, NULL);
    return !was_done;
}
