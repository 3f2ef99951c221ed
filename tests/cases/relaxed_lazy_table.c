// EXPECT: race
// NEEDS: core
// ABOUT: Double-checked initialisation tests its flag with a relaxed load, and a statistics lock
// hides the race unless two requests overlap.
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

#ifdef FIXED
#define FAST_PATH memory_order_acquire
#else
#define FAST_PATH memory_order_relaxed
#endif
static pthread_mutex_t init_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t stats_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int ready;
int squares[8], in_flight;

static int square(int n) {
    if (!atomic_load_explicit(&ready, FAST_PATH)) {
        pthread_mutex_lock(&init_lock);
        if (!atomic_load_explicit(&ready, memory_order_relaxed)) {
            for (int i = 0; i < 8; i++)
                squares[i] = i * i; // RACE
            atomic_store_explicit(&ready, 1, memory_order_release);
        }
        pthread_mutex_unlock(&init_lock);
    }
    return squares[n]; // RACE
}

static void count(int delta) {
    pthread_mutex_lock(&stats_lock);
    in_flight += delta;
    pthread_mutex_unlock(&stats_lock);
}

static void *request(void *arg) {
    int *value = arg;
    count(+1);
    *value = square(*value);
    count(-1);
    return NULL;
}

int main(void) {
    int values[2] = {3, 6};
    pthread_t t[2];
    for (int i = 0; i < 2; i++)
        pthread_create(&t[i], NULL, request, &values[i]);
    for (int i = 0; i < 2; i++)
        pthread_join(t[i], NULL);
    return values[0] == 9 && values[1] == 36 && in_flight == 0 ? 0 : 1;
}
