// Prints the order in which threads pass a lock, a condition variable, a futex and a short spin.
#include <linux/futex.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { THREADS = 4 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t woken = PTHREAD_COND_INITIALIZER;
static int word;
static atomic_int never;

static void *wait_in_turn(void *name) {
    printf("%s", (char *)name);
    pthread_mutex_lock(&lock);
    printf("%s", (char *)name);
    pthread_cond_wait(&woken, &lock);
    pthread_mutex_unlock(&lock);
    printf("%s", (char *)name);
    syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, NULL);
    printf("%s", (char *)name);
    for (int i = 0; i < 10 && !never; i++)
        continue;
    return NULL;
}

int main(void) {
    static char *const names[THREADS] = {"a", "b", "c", "d"};
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, wait_in_turn, names[i]);
    for (int i = 0; i < 2 * THREADS; i++) {
        sleep(1);
        if (i < THREADS)
            pthread_cond_signal(&woken);
        else
            syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}
