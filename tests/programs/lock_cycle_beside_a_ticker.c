// EXPECT: deadlock
// NEEDS: core
// ABOUT: Three threads take forks in a ring, while a fourth keeps running and hides the standstill.
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum { SEATS = 3 };
static pthread_mutex_t forks[SEATS];
static atomic_int finished;

static void *dine(void *seat) {
    long left = (long)seat, right = (left + 1) % SEATS;
#ifdef FIXED
    if (right < left) {
        right = left;
        left = 0;
    }
#endif
    pthread_mutex_lock(&forks[left]);
    pthread_mutex_lock(&forks[right]);
    pthread_mutex_unlock(&forks[right]);
    pthread_mutex_unlock(&forks[left]);
    finished++;
    return NULL;
}

int main(void) {
    pthread_t threads[SEATS];
    for (long seat = 0; seat < SEATS; seat++)
        pthread_create(&threads[seat], NULL, dine, (void *)seat);
    while (finished < SEATS)
        usleep(1000);
    for (int seat = 0; seat < SEATS; seat++)
        pthread_join(threads[seat], NULL);
    return 0;
}
