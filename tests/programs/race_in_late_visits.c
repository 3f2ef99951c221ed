// EXPECT: race
// NEEDS: search
// ABOUT: A handshake orders the first 600 rounds. In the later ones, only sleeps and a lock that
// both threads happen to take keep the two accesses apart.
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#ifdef FIXED
enum { ROUNDS = 1200, CAREFUL_ROUNDS = ROUNDS };
#else
enum { ROUNDS = 1200, CAREFUL_ROUNDS = 600 };
#endif

int stock;
static sem_t filled, emptied;
static pthread_mutex_t log_lock = PTHREAD_MUTEX_INITIALIZER;

static void write_log(void) {
    pthread_mutex_lock(&log_lock);
    pthread_mutex_unlock(&log_lock);
}

static void *work(void *unused) {
    for (int round = 0; round < ROUNDS; round++) {
        if (round < CAREFUL_ROUNDS)
            sem_wait(&filled);
        else
            sleep(5);
        write_log();
        stock--; // RACE
        sem_post(&emptied);
    }
    return unused;
}

int main(void) {
    pthread_t worker;
    sem_init(&filled, 0, 0);
    sem_init(&emptied, 0, 0);
    pthread_create(&worker, NULL, work, NULL);
    for (int round = 0; round < ROUNDS; round++) {
        stock++; // RACE
        write_log();
        sem_post(&filled);
        sem_wait(&emptied);
    }
    return pthread_join(worker, NULL);
}
