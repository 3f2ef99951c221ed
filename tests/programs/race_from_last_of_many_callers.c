// EXPECT: race
// NEEDS: search
// ABOUT: Seven callers reach the same two lines. A handshake orders the first six; the last is
// ordered only by a lock that the worker happens to take later.
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

enum { HANDSHAKES = 6 };

int stock;
static sem_t filled, emptied;
static pthread_mutex_t log_lock = PTHREAD_MUTEX_INITIALIZER;

__attribute__((noinline)) static void put(void) {
    stock++; // RACE
}

__attribute__((noinline)) static void take(void) {
    stock--; // RACE
}

static void write_log(void) {
    pthread_mutex_lock(&log_lock);
    pthread_mutex_unlock(&log_lock);
}

static void hand_over(void) {
    sem_post(&filled);
    sem_wait(&emptied);
}

static void *work(void *unused) {
    for (int i = 0; i < HANDSHAKES; i++) {
        sem_wait(&filled);
        take();
        sem_post(&emptied);
    }
#ifdef FIXED
    sem_wait(&filled);
#endif
    sleep(5);
    write_log();
    take();
    return unused;
}

int main(void) {
    pthread_t worker;
    sem_init(&filled, 0, 0);
    sem_init(&emptied, 0, 0);
    pthread_create(&worker, NULL, work, NULL);
    put(), hand_over();
    put(), hand_over();
    put(), hand_over();
    put(), hand_over();
    put(), hand_over();
    put(), hand_over();
    put();
    write_log();
    sem_post(&filled);
    return pthread_join(worker, NULL);
}
