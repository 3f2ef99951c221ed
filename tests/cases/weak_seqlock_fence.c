// EXPECT: assertion
// NEEDS: weak
// ABOUT: A seqlock's reader checks the sequence again with an acquire load, where it needs an
// acquire fence before that load. It can accept half of an update.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

static struct {
    atomic_uint sequence;
    atomic_long ticks, nanoseconds;
} timebase;

static void set_time(long ticks) {
    unsigned sequence = atomic_load_explicit(&timebase.sequence, memory_order_relaxed);
    atomic_store_explicit(&timebase.sequence, sequence + 1, memory_order_relaxed);
    atomic_thread_fence(memory_order_release);
    atomic_store_explicit(&timebase.ticks, ticks, memory_order_relaxed);
    atomic_store_explicit(&timebase.nanoseconds, ticks * 40, memory_order_relaxed);
    atomic_store_explicit(&timebase.sequence, sequence + 2, memory_order_release);
}

static void *check_time(void *arg) {
    unsigned before;
    long ticks, nanoseconds;
    do {
        before = atomic_load_explicit(&timebase.sequence, memory_order_acquire);
        ticks = atomic_load_explicit(&timebase.ticks, memory_order_relaxed);
        nanoseconds = atomic_load_explicit(&timebase.nanoseconds, memory_order_relaxed);
#ifdef FIXED
        atomic_thread_fence(memory_order_acquire);
#endif
    } while (before != atomic_load_explicit(&timebase.sequence, memory_order_acquire) ||
             before % 2);
    assert(nanoseconds == ticks * 40);
    return arg;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, check_time, NULL);
    for (long ticks = 1; ticks <= 3; ticks++)
        set_time(ticks);
    pthread_join(thread, NULL);
    return 0;
}
