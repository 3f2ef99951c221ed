// EXPECT: race
// NEEDS: core
// ABOUT: A shared helper is safe from three of its four callers; only the trailer path calls it on
// the shared meter without the lock.
#include <pthread.h>
#include <stddef.h>
#define NOINLINE __attribute__((noinline))

struct meter {
    long bytes;
};
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
struct meter wire, scratch;
long sampled;

NOINLINE static void meter_add(struct meter *m, long n) {
    m->bytes += n; // RACE
}
NOINLINE static void send_header(void) {
    pthread_mutex_lock(&lock);
    meter_add(&wire, 16);
    pthread_mutex_unlock(&lock);
}
NOINLINE static void send_body(long n) {
    pthread_mutex_lock(&lock);
    meter_add(&wire, n);
    pthread_mutex_unlock(&lock);
}
NOINLINE static void compress(long n) { meter_add(&scratch, n); }
NOINLINE static void send_trailer(void) {
#ifdef FIXED
    pthread_mutex_lock(&lock);
#endif
    meter_add(&wire, 4);
#ifdef FIXED
    pthread_mutex_unlock(&lock);
#endif
}

static void *sender(void *arg) {
    for (int message = 0; message < 6; message++) {
        send_header();
        for (int part = 0; part < 4; part++) {
            compress(100);
            send_body(50);
        }
        if (message == 3)
            send_trailer();
    }
    return arg;
}

static void *sampler(void *arg) {
    pthread_mutex_lock(&lock);
    sampled = wire.bytes; // RACE
    pthread_mutex_unlock(&lock);
    return arg;
}

int main(void) {
    pthread_t a, b;
    pthread_create(&a, NULL, sender, NULL);
    pthread_create(&b, NULL, sampler, NULL);
    pthread_join(a, NULL);
    pthread_join(b, NULL);
    return wire.bytes == 1300 && sampled <= 1300 ? 0 : 1;
}
