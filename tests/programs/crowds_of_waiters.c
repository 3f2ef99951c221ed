// So many threads wait for one object that a release wakes only some. None may be left behind.
// EXPECT: clean
// NEEDS: libc
#include <assert.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

enum { THREADS = 400, SPARED = 3 };

static pthread_t threads[THREADS];
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_spinlock_t spin;
static sem_t tokens;
static int total;

static void *take_mutex(void *unused) {
    pthread_mutex_lock(&mutex);
    total++;
    pthread_mutex_unlock(&mutex);
    return unused;
}

static void *take_spin(void *unused) {
    pthread_spin_lock(&spin);
    total++;
    pthread_spin_unlock(&spin);
    return unused;
}

static void *take_token(void *unused) {
    sem_wait(&tokens);
    return unused;
}

static void start_all(void *(*routine)(void *)) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 128 << 10);
    for (int i = 0; i < THREADS; i++) {
        assert(pthread_create(&threads[i], &attributes, routine, NULL) == 0);
        usleep(100); // So that they mostly queue in this order.
    }
}

static void join_all(void) {
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

int main(void) {
    pthread_mutex_lock(&mutex);
    start_all(take_mutex);
    pthread_mutex_unlock(&mutex);
    join_all();

    pthread_spin_init(&spin, PTHREAD_PROCESS_PRIVATE);
    pthread_spin_lock(&spin);
    start_all(take_spin);
    pthread_spin_unlock(&spin);
    join_all();
    assert(total == 2 * THREADS);

    sem_init(&tokens, 0, 0);
    start_all(take_token);
    for (int i = 0; i < THREADS; i++)
        sem_post(&tokens);
    join_all();

    // Those that a post wakes are cancelled, and the tokens are for some in the middle.
    start_all(take_token);
    for (int i = 0; i < THREADS; i++)
        if (i < THREADS / 4 || i >= THREADS / 4 + SPARED)
            pthread_cancel(threads[i]);
    for (int i = 0; i < SPARED; i++)
        sem_post(&tokens);
    join_all();
}
