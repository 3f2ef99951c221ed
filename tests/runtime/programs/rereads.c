// While the other thread can be held at its write, this one reads twice on one line and then on
// another.
#include <pthread.h>
#include <unistd.h>

static volatile int flags;
static volatile int rounds = 2;

static void *set_flags(void *unused) {
    flags = 1;
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, set_flags, NULL);
    usleep(1000);
    int sum = 0;
    for (int round = 0; round < rounds; round++)
        sum += flags;
    sum += flags;
    pthread_join(thread, NULL);
    return sum > 3;
}
