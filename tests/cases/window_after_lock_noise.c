// EXPECT: assertion
// NEEDS: search
// ABOUT: After thousands of irrelevant lock operations in each thread, a single check must land in
// the one gap of a two-step rotation.
#include <assert.h>
#include <pthread.h>
#include <stddef.h>

struct shard {
    pthread_mutex_t lock;
    long operations;
};
static struct shard shards[4];
static pthread_mutex_t sink_lock = PTHREAD_MUTEX_INITIALIZER;
static int sink = 1; /* 0 while no sink is open */

static void traffic(int count) {
    for (int i = 0; i < count; i++) {
        struct shard *s = &shards[i % 4];
        pthread_mutex_lock(&s->lock);
        s->operations++;
        pthread_mutex_unlock(&s->lock);
    }
}

static void *rotator(void *arg) {
    traffic(2500);
    pthread_mutex_lock(&sink_lock);
    int previous = sink;
    sink = 0;
#ifndef FIXED
    pthread_mutex_unlock(&sink_lock);
    pthread_mutex_lock(&sink_lock);
#endif
    sink = previous + 1;
    pthread_mutex_unlock(&sink_lock);
    traffic(500);
    return arg;
}

static void *reporter(void *arg) {
    traffic(1500);
    pthread_mutex_lock(&sink_lock);
    assert(sink != 0);
    pthread_mutex_unlock(&sink_lock);
    traffic(500);
    return arg;
}

int main(void) {
    for (int i = 0; i < 4; i++)
        pthread_mutex_init(&shards[i].lock, NULL);
    pthread_t a, b;
    pthread_create(&a, NULL, rotator, NULL);
    pthread_create(&b, NULL, reporter, NULL);
    pthread_join(a, NULL);
    pthread_join(b, NULL);
    long total = 0;
    for (int i = 0; i < 4; i++)
        total += shards[i].operations;
    return total == 5000 && sink == 2 ? 0 : 1;
}
