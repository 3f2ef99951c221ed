// Semaphores, barriers, spin locks, once and stream locks each order what they guard.
// EXPECT: clean
// NEEDS: libc
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum { THREADS = 3, ROUNDS = 2 };

static sem_t turn;
static pthread_barrier_t barrier;
static pthread_spinlock_t spin;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static FILE *stream;
static char text[64];
static int under_sem, under_spin, initialised, cells[THREADS];
static atomic_int serials, attempts;

// The first attempt ends its thread, so another thread must start again.
static void initialise(void) {
    if (attempts++ == 0)
        pthread_exit(NULL);
    initialised++;
}

static void *run_once(void *unused) {
    pthread_once(&once, initialise);
    assert(initialised == 1);
    return unused;
}

static void *work(void *cell) {
    sem_wait(&turn);
    under_sem++;
    sem_post(&turn);

    pthread_spin_lock(&spin);
    under_spin++;
    pthread_spin_unlock(&spin);

    flockfile(stream);
    fputc('(', stream);
    sched_yield();
    fputs(")", stream);
    funlockfile(stream);
    fprintf(stream, "%d", 0);

    for (int round = 1; round <= ROUNDS; round++) {
        *(int *)cell = round;
        serials += pthread_barrier_wait(&barrier) == PTHREAD_BARRIER_SERIAL_THREAD;
        for (int i = 0; i < THREADS; i++)
            assert(cells[i] == round);
        pthread_barrier_wait(&barrier);
    }
    return NULL;
}

static void run(void *(*routine)(void *)) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, routine, &cells[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

int main(void) {
    sem_init(&turn, 0, 0);
    assert(sem_trywait(&turn) == -1 && errno == EAGAIN);
    assert(sem_timedwait(&turn, &(struct timespec){1, 0}) == -1 && errno == ETIMEDOUT);
    assert(sem_clockwait(&turn, CLOCK_MONOTONIC, &(struct timespec){1, -1}) == -1 &&
           errno == EINVAL);
    sem_post(&turn);
    pthread_barrier_init(&barrier, NULL, THREADS);
    pthread_spin_init(&spin, PTHREAD_PROCESS_PRIVATE);
    stream = fmemopen(text, sizeof text, "w");

    run(work);
    run(run_once);
    assert(under_sem == THREADS && under_spin == THREADS && serials == ROUNDS);
    assert(pthread_barrier_destroy(&barrier) == 0 && fclose(stream) == 0);
    assert(strlen(text) == 3 * THREADS && !strstr(text, "((") && !strstr(text, "(0"));
}
