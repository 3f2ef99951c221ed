// Two locks taken in opposite orders.
#include <pthread.h>

pthread_mutex_t north = PTHREAD_MUTEX_INITIALIZER, south = PTHREAD_MUTEX_INITIALIZER;

static void *southbound(void *unused) {
    pthread_mutex_lock(&north);
    pthread_mutex_lock(&south); // WAIT
    pthread_mutex_unlock(&south);
    pthread_mutex_unlock(&north);
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, southbound, NULL);
    pthread_mutex_lock(&south);
    pthread_mutex_lock(&north); // WAIT
    pthread_mutex_unlock(&north);
    pthread_mutex_unlock(&south);
    return pthread_join(thread, NULL);
}
