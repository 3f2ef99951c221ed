// EXPECT: double-free
// NEEDS: core
// ABOUT: Two threads can both see that a buffer is still there, and both free it.
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

static _Atomic(char *) buffer;

static void *discard(void *arg) {
#ifdef FIXED
    free(atomic_exchange(&buffer, NULL));
#else
    char *mine = atomic_load(&buffer);
    atomic_store(&buffer, NULL);
    free(mine);
#endif
    return arg;
}

int main(void) {
    buffer = malloc(64);
    pthread_t thread;
    pthread_create(&thread, NULL, discard, NULL);
    discard(NULL);
    return pthread_join(thread, NULL);
}
