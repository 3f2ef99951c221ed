// Uses much of what the scheduler models, and has one race.
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { WORKERS = 3, JOBS = 12 };
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t posted = PTHREAD_COND_INITIALIZER;
static int waiting, closed;
static atomic_int done;
int last_job;

__attribute__((noinline)) static long collatz(long n) {
    long steps = 0;
    for (; n != 1; steps++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    return steps;
}

static int take_job(void) {
    pthread_mutex_lock(&lock);
    while (!waiting && !closed)
        pthread_cond_wait(&posted, &lock);
    int job = waiting ? waiting-- : 0;
    pthread_mutex_unlock(&lock);
    return job;
}

static void *work(void *name) {
    for (int job; (job = take_job());) {
        long *total = calloc((size_t)job, sizeof *total);
        for (long n = 1; n < 200; n++)
            *total += collatz(n);
        struct timespec now;
        clock_gettime(CLOCK_MONOTONIC, &now);
        printf("%ld did %d in %p at %ld: %ld\n", (long)name, job, (void *)total, now.tv_nsec,
               *total);
        free(total);
        last_job = job; // RACE
        done++;
    }
    return NULL;
}

int main(void) {
    pthread_t threads[WORKERS];
    for (long i = 0; i < WORKERS; i++)
        pthread_create(&threads[i], NULL, work, (void *)i);
    for (int i = 0; i < JOBS; i++) {
        pthread_mutex_lock(&lock);
        waiting++;
        closed = i == JOBS - 1;
        pthread_cond_broadcast(&posted);
        pthread_mutex_unlock(&lock);
        if (i % 4 == 0)
            usleep(100);
    }
    while (done < JOBS)
        sched_yield();
    for (int i = 0; i < WORKERS; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
