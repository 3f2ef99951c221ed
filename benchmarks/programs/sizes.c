// Correct programs that are large in one way each: `sizes SHAPE COUNT`.
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static long count, *values;
static pthread_mutex_t *locks, lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t barrier;
static pthread_cond_t opened = PTHREAD_COND_INITIALIZER;
static sem_t tokens;
static atomic_long references;
static long total, setting, arrivals;

static void *idle(void *unused) { return unused; }

static void *hold_all(void *in_order) {
    for (long i = 0; i < count; i++) {
        pthread_mutex_lock(&locks[i]);
        values[i]++;
    }
    for (long i = 0; i < count; i++) {
        long at = in_order ? i : count - 1 - i;
        values[at]++;
        pthread_mutex_unlock(&locks[at]);
    }
    return NULL;
}

static void *add(void *unused) {
    pthread_mutex_lock(&lock);
    total += setting;
    pthread_mutex_unlock(&lock);
    return unused;
}

static void *meet(void *unused) {
    add(NULL);
    pthread_barrier_wait(&barrier);
    return add(unused);
}

static void *await_all(void *unused) {
    pthread_mutex_lock(&lock);
    if (++arrivals == count)
        pthread_cond_broadcast(&opened);
    while (arrivals < count)
        pthread_cond_wait(&opened, &lock);
    pthread_mutex_unlock(&lock);
    return unused;
}

// The last to arrive wakes one, and each then wakes another.
static void *await_one(void *unused) {
    pthread_mutex_lock(&lock);
    for (arrivals++; arrivals < count;)
        pthread_cond_wait(&opened, &lock);
    pthread_cond_signal(&opened);
    pthread_mutex_unlock(&lock);
    return unused;
}

// The last to arrive lets all go.
static void *await_token(void *unused) {
    if (++references == count)
        for (long i = 0; i < count; i++)
            sem_post(&tokens);
    sem_wait(&tokens);
    return unused;
}

static void *nap(void *unused) {
    usleep(100000 + references++);
    return add(unused);
}

// As a shared_ptr is copied and dropped.
static void *refer(void *unused) {
    atomic_fetch_add_explicit(&references, setting, memory_order_relaxed);
    atomic_fetch_sub_explicit(&references, setting, memory_order_acq_rel);
    return unused;
}

static void *count_relaxed(void *unused) {
    atomic_long *volatile counters = calloc(count, sizeof *counters);
    for (long i = 0; i < count; i++)
        atomic_fetch_add_explicit(&counters[i], 1, memory_order_relaxed);
    free(counters);
    return unused;
}

static void together(long threads, void *(*routine)(void *), void *argument) {
    pthread_t *handles = calloc(threads, sizeof *handles);
    for (long i = 0; i < threads; i++)
        if (pthread_create(&handles[i], NULL, routine, argument) != 0)
            abort();
    for (long i = 0; i < threads; i++)
        pthread_join(handles[i], NULL);
    free(handles);
}

static void detached(void) {
    pthread_barrier_init(&barrier, NULL, count + 1);
    for (long i = 0; i < count; i++) {
        pthread_t handle;
        if (pthread_create(&handle, NULL, meet, NULL) != 0)
            abort();
        pthread_detach(handle);
    }
    meet(NULL);
}

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    const char *shape = argv[1];
    count = atol(argv[2]);
    setting = argc;
    if (strncmp(shape, "locks", 5) == 0) {
        locks = calloc(count, sizeof *locks);
        values = calloc(count, sizeof *values);
        together(2, hold_all, strcmp(shape, "locks-in-order") == 0 ? locks : NULL);
    } else if (strcmp(shape, "threads") == 0) {
        together(count, add, NULL);
    } else if (strcmp(shape, "barrier") == 0) {
        pthread_barrier_init(&barrier, NULL, count);
        together(count, meet, NULL);
    } else if (strcmp(shape, "broadcast") == 0) {
        together(count, await_all, NULL);
    } else if (strcmp(shape, "signal") == 0) {
        together(count, await_one, NULL);
    } else if (strcmp(shape, "semaphore") == 0) {
        sem_init(&tokens, 0, 0);
        together(count, await_token, NULL);
    } else if (strcmp(shape, "sleep") == 0) {
        together(count, nap, NULL);
    } else if (strcmp(shape, "detached") == 0) {
        detached();
    } else if (strcmp(shape, "references") == 0) {
        together(count, refer, NULL);
    } else if (strcmp(shape, "successive") == 0) {
        for (long i = 0; i < count; i++)
            together(1, add, NULL);
    } else if (strcmp(shape, "relaxed") == 0) {
        together(500, idle, NULL);
        together(1, count_relaxed, NULL);
    } else {
        return 2;
    }
}
