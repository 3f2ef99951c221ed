// EXPECT: livelock
// NEEDS: search
// ABOUT: A thread spins until it sees a pulse, which may have come and gone.
#include <pthread.h>
#include <stdatomic.h>

static atomic_int pulse;

static void *await_pulse(void *arg) {
    while (!atomic_load(&pulse)) {
    }
    return arg;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, await_pulse, NULL);
    atomic_store(&pulse, 1);
#ifndef FIXED
    atomic_store(&pulse, 0);
#endif
    return pthread_join(thread, NULL);
}
