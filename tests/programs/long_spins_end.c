// A thread that has spun for a long time is not livelocked if its flag has just been set, by a
// thread that then blocks or by a signal handler, nor once it has gone on to a loop that ends.
// EXPECT: clean
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

enum { ROUNDS = 3, SECONDS = 4 };

static atomic_int go, has_rung;
static sem_t done;

static void *follow(void *unused) {
    for (int round = 0; round < ROUNDS; round++) {
        while (!atomic_load(&go)) {
        }
        atomic_store(&go, 0);
        sem_post(&done);
    }
    return unused;
}

static void lead(void) {
    pthread_t thread;
    sem_init(&done, 0, 0);
    pthread_create(&thread, NULL, follow, NULL);
#pragma nounroll
    for (int round = 0; round < ROUNDS; round++) {
        sleep(SECONDS);
        atomic_store(&go, 1);
        sem_wait(&done);
    }
    pthread_join(thread, NULL);
}

static void ring(int number) { atomic_store(&has_rung, number); }

static void spin_until_alarm(void) {
    signal(SIGALRM, ring);
    alarm(SECONDS);
    while (!atomic_load(&has_rung)) {
    }
    for (int i = 0; i < 500; i++)
        sched_yield();
}

int main(void) {
    lead();
    spin_until_alarm();
}
