// A reader of relaxed atomics that only RCU orders, with membarrier and the library's own code.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <urcu/urcu-memb.h>

enum { VERSIONS = 3, WIPED = -1 };

static atomic_int ports[VERSIONS] = {80};
static atomic_int *current = ports;

static void *read_ports(void *unused) {
    urcu_memb_register_thread();
    for (int i = 0; i < VERSIONS; i++) {
        urcu_memb_read_lock();
        assert(atomic_load_explicit(rcu_dereference(current), memory_order_relaxed) > 0);
        urcu_memb_read_unlock();
    }
    urcu_memb_unregister_thread();
    return unused;
}

int main(void) {
    pthread_t reader;
    pthread_create(&reader, NULL, read_ports, NULL);
    for (int i = 1; i < VERSIONS; i++) {
        atomic_store_explicit(&ports[i], 80 + i, memory_order_relaxed);
        atomic_int *old = rcu_xchg_pointer(&current, &ports[i]);
        urcu_memb_synchronize_rcu();
        atomic_store_explicit(old, WIPED, memory_order_relaxed);
    }
    return pthread_join(reader, NULL);
}
