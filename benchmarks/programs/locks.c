// Lock-heavy: two threads each take their own lock a million times, so that none ever waits.
#include <pthread.h>

enum { ROUNDS = 1000000 };

struct counter {
    _Alignas(64) pthread_mutex_t lock;
    long value;
};

static void *count(void *argument) {
    struct counter *counter = argument;
    for (int round = 0; round < ROUNDS; round++) {
        pthread_mutex_lock(&counter->lock);
        counter->value++;
        pthread_mutex_unlock(&counter->lock);
    }
    return NULL;
}

int main(void) {
    static struct counter mine = {.lock = PTHREAD_MUTEX_INITIALIZER},
                          other = {.lock = PTHREAD_MUTEX_INITIALIZER};
    pthread_t thread;
    if (pthread_create(&thread, NULL, count, &other) != 0)
        return 1;
    count(&mine);
    pthread_join(thread, NULL);
    return mine.value + other.value != 2 * ROUNDS;
}
