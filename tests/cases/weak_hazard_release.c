// EXPECT: assertion
// NEEDS: weak
// ABOUT: A hazard pointer is published with release order only. The reader's second look and the
// reclaimer's scan can both miss the other's store, and a route in use is wiped.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

#ifdef FIXED
#define PUBLISH_ORDER memory_order_seq_cst
#else
#define PUBLISH_ORDER memory_order_release
#endif

enum { VERSIONS = 3, WIPED = -1 };
struct route {
    atomic_int port;
};
static struct route pool[VERSIONS];
static _Atomic(struct route *) current, hazard;

static struct route *protect(void) {
    struct route *route = atomic_load_explicit(&current, memory_order_relaxed);
    for (;;) {
        atomic_store_explicit(&hazard, route, PUBLISH_ORDER);
        struct route *again = atomic_load(&current);
        if (again == route)
            return route;
        route = again;
    }
}

static void *forward(void *arg) {
    for (int packet = 0; packet < 2; packet++) {
        struct route *route = protect();
        assert(atomic_load_explicit(&route->port, memory_order_relaxed) > 0);
        atomic_store_explicit(&hazard, NULL, memory_order_release);
    }
    return arg;
}

static void install(int version) {
    atomic_store_explicit(&pool[version].port, 8000 + version, memory_order_relaxed);
    struct route *old = atomic_exchange(&current, &pool[version]);
    if (old && atomic_load(&hazard) != old)
        atomic_store_explicit(&old->port, WIPED, memory_order_relaxed);
}

int main(void) {
    pthread_t thread;
    install(0);
    pthread_create(&thread, NULL, forward, NULL);
    for (int version = 1; version < VERSIONS; version++)
        install(version);
    pthread_join(thread, NULL);
    return 0;
}
