// EXPECT: race
// NEEDS: core
// ABOUT: An hour's sleep does not order a write before a read.
#include <pthread.h>
#include <unistd.h>

int answer, seen;

static void *compute(void *arg) {
    answer = 42; // RACE
    return arg;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, compute, NULL);
    sleep(3600);
#ifdef FIXED
    pthread_join(thread, NULL);
#endif
    seen = answer; // RACE
    return 0;
}
