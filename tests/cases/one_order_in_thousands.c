// EXPECT: assertion
// NEEDS: search
// OPTIONS: --exhaustive
// ABOUT: A generation count wraps round, so a stale cache fill passes its check. Few of the 10,920
// orders of the lock show it, and sampling misses it in 15,000 runs with most seeds.
#include <assert.h>
#include <pthread.h>

#ifdef FIXED
enum { GENERATIONS = 1000 };
#else
enum { GENERATIONS = 3 };
#endif

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int stored, cached, is_cached, generation, is_updating;

static void *update(void *unused) {
    for (int value = 1; value <= 6; value++) {
        pthread_mutex_lock(&lock);
        stored = value, is_updating = 1;
        pthread_mutex_unlock(&lock);
        pthread_mutex_lock(&lock);
        generation = (generation + 1) % GENERATIONS;
        is_cached = is_updating = 0;
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

static void *fill(void *unused) {
    pthread_mutex_lock(&lock);
    int seen = generation, value = stored;
    pthread_mutex_unlock(&lock);
    pthread_mutex_lock(&lock);
    if (seen == generation)
        cached = value, is_cached = 1;
    pthread_mutex_unlock(&lock);
    return unused;
}

static void *look_up(void *unused) {
    pthread_mutex_lock(&lock);
    int wanted = stored == 2 && !is_updating;
    pthread_mutex_unlock(&lock);
    pthread_mutex_lock(&lock);
    if (wanted && is_cached && !is_updating && stored == 4)
        assert(cached == stored);
    pthread_mutex_unlock(&lock);
    return unused;
}

int main(void) {
    pthread_t threads[3];
    void *(*roles[3])(void *) = {update, fill, look_up};
    for (int i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, roles[i], NULL);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
