// Fails at one of hundreds of places, as the schedule has it.
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

static atomic_uint order;

static void *sign(void *mark) {
    for (int i = 0; i < 6; i++)
        order = order * 5 + (unsigned)(size_t)mark;
    return NULL;
}

int main(void) {
    pthread_t threads[4];
    for (size_t i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, sign, (void *)(i + 1));
    for (size_t i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    if (order % 7 < 2)
        return 0;
    printf("absent.c:%u: check failed\n", order % 1000);
    return 1;
}
