// EXPECT: clean
// NEEDS: core
// ABOUT: An x86 spin lock that no pass can see protects `total`, beside a relaxed counter that
// orders nothing.
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

static int lock_word;
static atomic_int visits;
int total;

static int exchange(int value) {
    __asm__ volatile("xchgl %0, %1" : "+r"(value), "+m"(lock_word) : : "memory");
    return value;
}

static void *add(void *arg) {
    for (int i = 0; i < 3; i++) {
        atomic_fetch_add_explicit(&visits, 1, memory_order_relaxed);
        while (exchange(1)) {
        }
        total++;
        exchange(0);
        atomic_fetch_add_explicit(&visits, 1, memory_order_relaxed);
    }
    return arg;
}

int main(void) {
    pthread_t a, b;
    pthread_create(&a, NULL, add, NULL);
    pthread_create(&b, NULL, add, NULL);
    pthread_join(a, NULL);
    pthread_join(b, NULL);
    return total == 6 ? 0 : 1;
}
