// Event and heap scaling: `blocks EVENTS COUNT` has four threads go round a table of COUNT heap
// blocks. In one event a thread takes a lock, replaces a block and writes to the new one.
#include <pthread.h>
#include <stdlib.h>

enum { THREADS = 4, BLOCK_WORDS = 128, WORDS_WRITTEN = 8 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static long **blocks;
static long event_count, block_count, next;

static void *replace_blocks(void *unused) {
    for (long event = 0; event < event_count / THREADS; event++) {
        pthread_mutex_lock(&lock);
        long **slot = &blocks[next++ % block_count];
        free(*slot);
        if (!(*slot = malloc(BLOCK_WORDS * sizeof **slot)))
            abort();
        for (int word = 0; word < BLOCK_WORDS; word += BLOCK_WORDS / WORDS_WRITTEN)
            (*slot)[word] = event;
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    event_count = strtol(argv[1], NULL, 10);
    block_count = strtol(argv[2], NULL, 10);
    if (block_count < 1 || !(blocks = calloc((size_t)block_count, sizeof *blocks)))
        return 2;
    pthread_t threads[THREADS];
    for (int at = 0; at < THREADS; at++)
        if (pthread_create(&threads[at], NULL, replace_blocks, NULL) != 0)
            return 1;
    for (int at = 0; at < THREADS; at++)
        pthread_join(threads[at], NULL);
    return 0;
}
