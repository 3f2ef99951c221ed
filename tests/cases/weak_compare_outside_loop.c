// EXPECT: assertion
// NEEDS: core
// ABOUT: A weak compare-exchange is used outside a loop. It may fail although the values are equal,
// and then nobody takes the job.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

static atomic_int owner;

static void *claim(void *name) {
    int nobody = 0;
#ifdef FIXED
    atomic_compare_exchange_strong(&owner, &nobody, (int)(long)name);
#else
    atomic_compare_exchange_weak(&owner, &nobody, (int)(long)name);
#endif
    assert(atomic_load(&owner) != 0);
    return NULL;
}

int main(void) {
    pthread_t other;
    pthread_create(&other, NULL, claim, (void *)2);
    claim((void *)1);
    return pthread_join(other, NULL);
}
