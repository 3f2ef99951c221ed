// A condition variable, a barrier or a futex word may be freed as soon as its waiters have been
// woken, even though they have not run yet. Waking a futex that has been freed is harmless too.
// EXPECT: clean
#include <linux/futex.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_done;

static void *await_done(void *cond) {
    pthread_mutex_lock(&lock);
    while (!is_done)
        pthread_cond_wait(cond, &lock);
    pthread_mutex_unlock(&lock);
    return NULL;
}

static void free_a_condition_variable(void) {
    pthread_cond_t *cond = malloc(sizeof *cond);
    pthread_cond_init(cond, NULL);
    pthread_t thread;
    pthread_create(&thread, NULL, await_done, cond);
    pthread_mutex_lock(&lock);
    is_done = true;
    pthread_cond_broadcast(cond);
    pthread_mutex_unlock(&lock);
    pthread_cond_destroy(cond);
    free(cond);
    pthread_join(thread, NULL);
}

static void *pass(void *barrier) {
    if (pthread_barrier_wait(barrier) != 0) {
        pthread_barrier_destroy(barrier);
        free(barrier);
    }
    return NULL;
}

static void free_a_barrier(void) {
    pthread_barrier_t *barrier = malloc(sizeof *barrier);
    pthread_barrier_init(barrier, NULL, 2);
    pthread_t thread;
    pthread_create(&thread, NULL, pass, barrier);
    pass(barrier);
    pthread_join(thread, NULL);
}

static void *set_and_wake(void *word) {
    atomic_store((atomic_int *)word, 1);
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, 1);
    return NULL;
}

static void free_a_futex(void) {
    atomic_int *word = calloc(1, sizeof *word);
    pthread_t thread;
    pthread_create(&thread, NULL, set_and_wake, word);
    while (!atomic_load(word))
        syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, 0, NULL);
    free(word);
    pthread_join(thread, NULL);
}

int main(void) {
    free_a_condition_variable();
    free_a_barrier();
    free_a_futex();
}
