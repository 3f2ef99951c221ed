// A ring and a ticket lock, which order relaxed atomics with their assembly.
#include <assert.h>
#include <ck_ring.h>
#include <ck_spinlock.h>
#include <pthread.h>
#include <stdatomic.h>

enum { ITEMS = 4, SLOTS = 4 };

static ck_ring_t ring;
static ck_ring_buffer_t slots[SLOTS];
static ck_spinlock_ticket_t lock = CK_SPINLOCK_TICKET_INITIALIZER;
static atomic_int values[ITEMS], total;

static void count(void) {
    ck_spinlock_ticket_lock(&lock);
    int before = atomic_load_explicit(&total, memory_order_relaxed);
    atomic_store_explicit(&total, before + 1, memory_order_relaxed);
    ck_spinlock_ticket_unlock(&lock);
}

static void *produce(void *unused) {
    for (int i = 0; i < ITEMS; i++) {
        atomic_store_explicit(&values[i], i + 1, memory_order_relaxed);
        while (!ck_ring_enqueue_spsc(&ring, slots, &values[i]))
            ck_pr_stall();
        count();
    }
    return unused;
}

int main(void) {
    pthread_t producer;
    ck_ring_init(&ring, SLOTS);
    pthread_create(&producer, NULL, produce, NULL);
    for (int i = 0; i < ITEMS; i++) {
        atomic_int *value;
        while (!ck_ring_dequeue_spsc(&ring, slots, &value))
            ck_pr_stall();
        assert(atomic_load_explicit(value, memory_order_relaxed) == i + 1);
        count();
    }
    pthread_join(producer, NULL);
    assert(total == 2 * ITEMS);
}
