// Two tellers add to one account without its lock, so a deposit can be lost.
// -DFIXED takes the lock. -DSHIFTED only edits the line and moves the two apart in time.
#include <pthread.h>
#include <stdint.h>
#include <unistd.h>

struct account {
    long number;
    int balance;
};

struct account accounts[2] = {{1, 0}, {2, 100}};
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void *teller(void *delay) {
#if defined(FIXED)
    pthread_mutex_lock(&lock);
    accounts[1].balance += 5;
    pthread_mutex_unlock(&lock);
#elif defined(SHIFTED)
    usleep((useconds_t)(uintptr_t)delay);
    accounts[1].balance = accounts[1].balance + 5;
#else
    accounts[1].balance += 5; // RACE </script><b id="injected">&amp;
#endif
    return delay;
}

int main(void) {
    pthread_t one, other;
    pthread_create(&one, NULL, teller, (void *)0);
    pthread_create(&other, NULL, teller, (void *)200000);
    pthread_join(one, NULL);
    pthread_join(other, NULL);
    return accounts[1].balance != 110;
}
