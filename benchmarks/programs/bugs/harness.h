// What the programs of this folder have in common. Each has one bug, which its first comment gives,
// and no data race unless that says so. docs/benchmarks.md says what they are for.
#pragma once

#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

enum { MOST_THREADS = 64 };

typedef void role(int number);

static role *roles[MOST_THREADS];
static pthread_t threads[MOST_THREADS];
static int thread_count;

static void *play(void *number) {
    roles[(intptr_t)number]((int)(intptr_t)number);
    return NULL;
}

// Threads are numbered from 0, in the order of their start.
static inline void start(role *role, int count) {
    for (; count > 0; count--, thread_count++) {
        roles[thread_count] = role;
        pthread_create(&threads[thread_count], NULL, play, (void *)(intptr_t)thread_count);
    }
}

static inline void join_all(void) {
    for (int i = 0; i < thread_count; i++)
        pthread_join(threads[i], NULL);
}

static inline bool swap_if(atomic_int *place, int expected, int desired) {
    return atomic_compare_exchange_strong(place, &expected, desired);
}

#define LOCKED(lock)                                                                               \
    for (int once = pthread_mutex_lock(lock); !once; once = !pthread_mutex_unlock(lock))
