// A reader takes the letter under the lock but reads it afterwards, when it may have been freed.
// It then asserts on what it read, which is the same bug.
#include <assert.h>
#include <pthread.h>
#include <stdlib.h>

struct letter {
    long sender;
    long length;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct letter *box;

static void *reader(void *unused) {
    pthread_mutex_lock(&lock);
    struct letter *letter = box;
    pthread_mutex_unlock(&lock);
    pthread_mutex_lock(&lock);
    long length = letter ? letter->length : 7; // USE
    pthread_mutex_unlock(&lock);
    assert(length == 7);
    return unused;
}

int main(void) {
    box = calloc(1, sizeof *box); // ALLOCATION
    box->length = 7;
    pthread_t thread;
    pthread_create(&thread, NULL, reader, NULL);
    pthread_mutex_lock(&lock);
    free(box); // FREE
    box = NULL;
    pthread_mutex_unlock(&lock);
    return pthread_join(thread, NULL);
}
