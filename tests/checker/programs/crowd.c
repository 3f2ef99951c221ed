// The reader fails only if some writer is half done and none has finished.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

enum { WRITERS = 60 };

static atomic_int begun, finished;

static void *writer(void *unused) {
    begun = 1;
    finished = 1;
    return unused;
}

static void *reader(void *unused) {
    assert(!begun || finished);
    return unused;
}

int main(void) {
    pthread_t threads[WRITERS + 1];
    for (int i = 0; i <= WRITERS; i++)
        pthread_create(&threads[i], NULL, i < WRITERS ? writer : reader, NULL);
    for (int i = 0; i <= WRITERS; i++)
        pthread_join(threads[i], NULL);
}
