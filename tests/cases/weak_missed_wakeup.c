// EXPECT: deadlock
// NEEDS: weak
// ABOUT: A sleeping lock is let go with a release store, and the count of waiters is read next.
// That count may be old, though every other operation of the lock is seq_cst.
#include <assert.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stddef.h>

#ifdef FIXED
#define UNLOCK_ORDER memory_order_seq_cst
#else
#define UNLOCK_ORDER memory_order_release
#endif

static struct {
    atomic_int held, waiters;
    sem_t queue;
} gate;
static atomic_int balance;

static void lock(void) {
    if (!atomic_exchange(&gate.held, 1))
        return;
    atomic_fetch_add(&gate.waiters, 1);
    while (atomic_exchange(&gate.held, 1))
        sem_wait(&gate.queue);
    atomic_fetch_sub(&gate.waiters, 1);
}

static void unlock(void) {
    atomic_store_explicit(&gate.held, 0, UNLOCK_ORDER);
    if (atomic_load(&gate.waiters))
        sem_post(&gate.queue);
}

static void *deposit(void *arg) {
    lock();
    int before = atomic_load_explicit(&balance, memory_order_relaxed);
    atomic_store_explicit(&balance, before + 10, memory_order_relaxed);
    unlock();
    return arg;
}

int main(void) {
    pthread_t first, second;
    sem_init(&gate.queue, 0, 0);
    pthread_create(&first, NULL, deposit, NULL);
    pthread_create(&second, NULL, deposit, NULL);
    pthread_join(first, NULL);
    pthread_join(second, NULL);
    assert(atomic_load(&balance) == 20);
    return 0;
}
