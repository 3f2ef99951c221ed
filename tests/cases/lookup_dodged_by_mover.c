// EXPECT: assertion
// NEEDS: search
// ABOUT: A lookup probes hot, cold and hot again, and misses a key that is always present only if
// the mover acts in both gaps: four ordered context switches.
#include <assert.h>
#include <pthread.h>
#include <stddef.h>

enum { HOT, COLD };
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int tiers[2] = {[COLD] = 77};
static int clock_hand;

static void move_key(int from, int to) {
    pthread_mutex_lock(&lock);
    tiers[to] = tiers[from];
    tiers[from] = 0;
    pthread_mutex_unlock(&lock);
}

static void age_entries(void) {
    for (int i = 0; i < 4; i++) {
        pthread_mutex_lock(&lock);
        clock_hand++;
        pthread_mutex_unlock(&lock);
    }
}

static void *mover(void *arg) {
    age_entries();
    move_key(COLD, HOT);
    age_entries();
    move_key(HOT, COLD);
    return arg;
}

static int probe(int tier) {
    pthread_mutex_lock(&lock);
    int value = tiers[tier];
#ifdef FIXED
    if (!value)
        value = tiers[!tier];
#endif
    pthread_mutex_unlock(&lock);
    return value;
}

static void *lookup(void *arg) {
    int value = probe(HOT);
    if (!value)
        value = probe(COLD);
    if (!value)
        value = probe(HOT); /* it may just have been promoted */
    assert(value == 77);
    return arg;
}

int main(void) {
    pthread_t a, b;
    pthread_create(&a, NULL, mover, NULL);
    pthread_create(&b, NULL, lookup, NULL);
    pthread_join(a, NULL);
    pthread_join(b, NULL);
    return clock_hand == 8 ? 0 : 1;
}
