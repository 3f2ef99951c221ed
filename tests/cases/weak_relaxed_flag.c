// EXPECT: assertion
// NEEDS: weak
// ABOUT: Settings were made atomic to quiet a race detector, and the flag that publishes them is
// stored with relaxed order. A thread can see the flag and still read a zero.
#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stddef.h>

#ifdef FIXED
#define PUBLISH_ORDER memory_order_release
#else
#define PUBLISH_ORDER memory_order_relaxed
#endif

static struct { atomic_int block_size, capacity, loaded; } settings;
static atomic_int blocks;

static void *size_cache(void *arg) {
    while (!atomic_load_explicit(&settings.loaded, memory_order_acquire))
        sched_yield();
    int block_size = atomic_load_explicit(&settings.block_size, memory_order_relaxed);
    assert(block_size > 0);
    int capacity = atomic_load_explicit(&settings.capacity, memory_order_relaxed);
    atomic_store_explicit(&blocks, capacity / block_size, memory_order_relaxed);
    return arg;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, size_cache, NULL);
    atomic_store_explicit(&settings.block_size, 512, memory_order_relaxed);
    atomic_store_explicit(&settings.capacity, 8192, memory_order_relaxed);
    atomic_store_explicit(&settings.loaded, 1, PUBLISH_ORDER);
    pthread_join(thread, NULL);
    assert(atomic_load(&blocks) == 16);
    return 0;
}
