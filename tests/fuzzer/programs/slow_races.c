// Four races. Each thread then computes for $ROUNDS rounds with no access to memory, so that
// variable changes the time of a run and nothing else that conzz can see.
#include <pthread.h>
#include <stdlib.h>

volatile int first, second, third, fourth;

static void *work(void *rounds) {
    first = 1;
    second = 2;
    third = 3;
    fourth = 4;
    unsigned long state = 1;
    for (long round = 0; round < (long)rounds; round++)
        state = state * 6364136223846793005UL + (state >> 7);
    return (void *)state;
}

int main(void) {
    void *rounds = (void *)atol(getenv("ROUNDS"));
    pthread_t one, other;
    pthread_create(&one, NULL, work, rounds);
    pthread_create(&other, NULL, work, rounds);
    pthread_join(one, NULL);
    return pthread_join(other, NULL);
}
