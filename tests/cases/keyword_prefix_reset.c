// EXPECT: race
// NEEDS: input
// ABOUT: Only when stdin starts with ZAP, and the command lands while a batch is open, is the batch
// size cleared without the lock.
#include <pthread.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char request[16];
int batch_open, batch_size, committed;

static void *batcher(void *arg) {
    pthread_mutex_lock(&lock);
    batch_size = 8;
    batch_open = 1;
    pthread_mutex_unlock(&lock);

    pthread_mutex_lock(&lock);
    committed = batch_size; // RACE
    batch_open = 0;
    pthread_mutex_unlock(&lock);
    return arg;
}

static void discard_batch(void) {
    pthread_mutex_lock(&lock);
    int is_open = batch_open;
#ifdef FIXED
    if (is_open)
        batch_size = 0;
    pthread_mutex_unlock(&lock);
#else
    pthread_mutex_unlock(&lock);
    if (is_open)
        batch_size = 0; // RACE
#endif
}

static void *console(void *arg) {
    const volatile char *text = request; /* volatile keeps three separate comparisons */
    if (text[0] == 'Z')
        if (text[1] == 'A')
            if (text[2] == 'P')
                discard_batch();
    return arg;
}

int main(void) {
    size_t have = 0;
    ssize_t got;
    while (have < sizeof request && (got = read(0, request + have, sizeof request - have)) > 0)
        have += (size_t)got;
    pthread_t a, b;
    pthread_create(&a, NULL, batcher, NULL);
    pthread_create(&b, NULL, console, NULL);
    pthread_join(a, NULL);
    pthread_join(b, NULL);
    return committed == 8 || committed == 0 ? 0 : 1;
}
