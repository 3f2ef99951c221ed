// EXPECT: assertion
// NEEDS: search
// ABOUT: Seqlock writers do not exclude each other, so two overlapping writers make the sequence
// even and the reader accepts a torn pair.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

#define RELAXED memory_order_relaxed
static atomic_uint sequence;
static atomic_int credit, debit;

static void write_begin(void) {
#ifdef FIXED
    unsigned even;
    do
        even = atomic_load_explicit(&sequence, RELAXED) & ~1u;
    while (!atomic_compare_exchange_weak_explicit(&sequence, &even, even + 1, memory_order_acquire,
                                                  RELAXED));
#else
    atomic_fetch_add_explicit(&sequence, 1, memory_order_acquire);
#endif
    atomic_thread_fence(memory_order_release);
}

static void *writer(void *arg) {
    int amount = *(int *)arg;
    write_begin();
    atomic_store_explicit(&credit, amount, RELAXED);
    atomic_store_explicit(&debit, -amount, RELAXED);
    atomic_fetch_add_explicit(&sequence, 1, memory_order_release);
    return NULL;
}

static void *reader(void *arg) {
    unsigned before;
    int c, d;
    do {
        before = atomic_load_explicit(&sequence, memory_order_acquire);
        c = atomic_load_explicit(&credit, RELAXED);
        d = atomic_load_explicit(&debit, RELAXED);
        atomic_thread_fence(memory_order_acquire);
    } while (before % 2 || atomic_load_explicit(&sequence, RELAXED) != before);
    assert(c + d == 0);
    return arg;
}

int main(void) {
    int amounts[2] = {100, 250};
    pthread_t t[3];
    pthread_create(&t[0], NULL, reader, NULL);
    pthread_create(&t[1], NULL, writer, &amounts[0]);
    pthread_create(&t[2], NULL, writer, &amounts[1]);
    for (int i = 0; i < 3; i++)
        pthread_join(t[i], NULL);
    return 0;
}
