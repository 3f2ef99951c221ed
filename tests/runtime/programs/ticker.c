// As in a server, a timer is always pending, so the clock can jump past a held thread for ever.
#include <pthread.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void *tick(void *unused) {
    for (;;)
        sleep(1);
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, tick, NULL);
    for (int i = 0; i < 100; i++) {
        pthread_mutex_lock(&lock);
        pthread_mutex_unlock(&lock);
    }
    return 0;
}
