// The producer posts before it has written the result.
// EXPECT: race
// NEEDS: libc
#include <pthread.h>
#include <semaphore.h>

static sem_t ready;
int result, seen;

static void *produce(void *unused) {
#ifndef FIXED
    sem_post(&ready);
#endif
    result = 42; // RACE
#ifdef FIXED
    sem_post(&ready);
#endif
    return unused;
}

int main(void) {
    pthread_t thread;
    sem_init(&ready, 0, 0);
    pthread_create(&thread, NULL, produce, NULL);
    sem_wait(&ready);
    seen = result; // RACE
    return pthread_join(thread, NULL);
}
