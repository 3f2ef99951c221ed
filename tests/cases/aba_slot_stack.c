// EXPECT: assertion
// NEEDS: search
// ABOUT: A lock-free stack of slot numbers has no version tag, so a stalled pop succeeds after its
// top slot has left and come back, and a slot is handed out twice.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

enum { SLOTS = 4, SLOT_MASK = 0xff };
#ifdef FIXED
#define NEW_TOP(old, slot) ((((old) | SLOT_MASK) + 1) | (slot))
#else
#define NEW_TOP(old, slot) (slot)
#endif
static atomic_uint top, below[SLOTS + 1]; /* slot 0 means none */
static atomic_int in_use[SLOTS + 1];

static unsigned pop(void) {
    for (;;) {
        unsigned old = atomic_load(&top), slot = old & SLOT_MASK;
        assert(slot != 0); /* at most three of the four are ever out */
        unsigned next = atomic_load(&below[slot]);
        if (atomic_compare_exchange_strong(&top, &old, NEW_TOP(old, next))) {
            int taken = atomic_exchange(&in_use[slot], 1);
            assert(!taken);
            return slot;
        }
    }
}

static void push(unsigned slot) {
    atomic_store(&in_use[slot], 0);
    unsigned old = atomic_load(&top);
    do
        atomic_store(&below[slot], old & SLOT_MASK);
    while (!atomic_compare_exchange_strong(&top, &old, NEW_TOP(old, slot)));
}

static void *single_user(void *arg) {
    push(pop());
    return arg;
}

static void *double_user(void *arg) {
    unsigned first = pop(), second = pop();
    push(first);
    unsigned third = pop();
    push(third);
    push(second);
    return arg;
}

int main(void) {
    for (unsigned slot = 1; slot <= SLOTS; slot++)
        push(slot);
    pthread_t a, b;
    pthread_create(&a, NULL, single_user, NULL);
    pthread_create(&b, NULL, double_user, NULL);
    pthread_join(a, NULL);
    pthread_join(b, NULL);
    return 0;
}
