// A test without a race, which expects main to take the lock first. With an argument it expects
// what never happens, and so always fails.
#include <pthread.h>
#include <stdio.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int winner;

static void *enter(void *number) {
    pthread_mutex_lock(&lock);
    if (!winner)
        winner = *(int *)number;
    pthread_mutex_unlock(&lock);
    return NULL;
}

int main(int argc, char **argv) {
    (void)argv;
    int numbers[] = {1, 2};
    pthread_t thread;
    pthread_create(&thread, NULL, enter, &numbers[1]);
    enter(&numbers[0]);
    pthread_join(thread, NULL);
    printf("\033[2Jthe winner is %d\n", winner);
    return winner == (argc > 1 ? 3 : 1) ? 0 : 3;
}
