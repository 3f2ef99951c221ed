// A small test after a set-up of any length: `set_up ROUNDS` mixes a number that many times, and
// then two threads add it to a total.
#include <pthread.h>
#include <stdlib.h>

enum { ADDITIONS = 4 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned long number = 1, total;

static void *add(void *unused) {
    for (int addition = 0; addition < ADDITIONS; addition++) {
        pthread_mutex_lock(&lock);
        total += number;
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

int main(int argc, char **argv) {
    for (long round = argc == 2 ? strtol(argv[1], NULL, 10) : 0; round > 0; round--)
        number = (number ^ number >> 31) * 0x9e3779b97f4a7c15UL;
    pthread_t thread;
    if (pthread_create(&thread, NULL, add, NULL) != 0)
        return 1;
    add(NULL);
    pthread_join(thread, NULL);
    return total != number * 2 * ADDITIONS;
}
