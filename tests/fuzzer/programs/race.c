// `total` is written by both threads; only -DFIXED takes the lock for it.
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
int total, calls;

static void *add(void *unused) {
    pthread_mutex_lock(&lock);
    calls++;
#ifdef FIXED
    total++;
    pthread_mutex_unlock(&lock);
#else
    pthread_mutex_unlock(&lock);
    total++; // RACE
#endif
    return unused;
}

int main(void) {
    pthread_t one, other;
    pthread_create(&one, NULL, add, NULL);
    pthread_create(&other, NULL, add, NULL);
    pthread_join(one, NULL);
    return pthread_join(other, NULL);
}
