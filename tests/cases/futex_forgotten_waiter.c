// EXPECT: deadlock
// NEEDS: libc
// ABOUT: A woken waiter retakes a raw futex lock as uncontended, so its unlock never wakes the
// second sleeper.
#define _GNU_SOURCE
#include <linux/futex.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { FREE, HELD, CONTENDED };
static atomic_int word;
static int balance;

static int try_take(int as) {
    int expected = FREE;
    return atomic_compare_exchange_strong(&word, &expected, as);
}

static void lock(void) {
    if (try_take(HELD))
        return;
    while (atomic_exchange(&word, CONTENDED) != FREE) {
        syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, CONTENDED, NULL, NULL, 0);
#ifdef FIXED
        if (try_take(CONTENDED))
            return;
#else
        if (try_take(HELD))
            return;
#endif
    }
}

static void unlock(void) {
    if (atomic_exchange(&word, FREE) == CONTENDED)
        syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

static void *deposit(void *arg) {
    lock();
    balance += 10;
    unlock();
    return arg;
}

int main(void) {
    pthread_t t[3];
    for (int i = 0; i < 3; i++)
        pthread_create(&t[i], NULL, deposit, NULL);
    for (int i = 0; i < 3; i++)
        pthread_join(t[i], NULL);
    return balance == 30 ? 0 : 1;
}
