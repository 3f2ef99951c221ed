// Thread scaling: `threads N` passes a token round a ring of N threads. The number of passes is
// fixed, so the time shows how the cost of a wait, a wake and a switch grows with N.
#include <pthread.h>
#include <stdlib.h>

enum { PASSES = 50000, MAX_THREADS = 1000, STACK_BYTES = 256 * 1024 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t turns[MAX_THREADS];
static long thread_count, passes;

static void *take_turns(void *argument) {
    long self = (pthread_cond_t *)argument - turns;
    pthread_mutex_lock(&lock);
    for (long lap = 0; lap < PASSES / thread_count; lap++) {
        while (passes % thread_count != self)
            pthread_cond_wait(&turns[self], &lock);
        pthread_cond_signal(&turns[++passes % thread_count]);
    }
    pthread_mutex_unlock(&lock);
    return NULL;
}

int main(int argc, char **argv) {
    static pthread_t threads[MAX_THREADS];
    thread_count = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    if (thread_count < 1 || thread_count > MAX_THREADS)
        return 2;
    pthread_attr_t small_stack;
    pthread_attr_init(&small_stack);
    pthread_attr_setstacksize(&small_stack, STACK_BYTES);
    for (long at = 0; at < thread_count; at++)
        pthread_cond_init(&turns[at], NULL);
    for (long at = 0; at < thread_count; at++)
        if (pthread_create(&threads[at], &small_stack, take_turns, &turns[at]) != 0)
            return 1;
    for (long at = 0; at < thread_count; at++)
        pthread_join(threads[at], NULL);
    return passes != PASSES / thread_count * thread_count;
}
