// EXPECT: race
// NEEDS: faults
// ABOUT: Only after a failed malloc is the reserved quota given back without the lock.
#include <pthread.h>
#include <stdlib.h>

enum { WORKERS = 2, BLOCKS = 3, BLOCK_SIZE = 200 };
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
long quota_used;
char *blocks[WORKERS][BLOCKS];

static void charge(long bytes) {
    pthread_mutex_lock(&lock);
    quota_used += bytes; // RACE
    pthread_mutex_unlock(&lock);
}

static char *quota_alloc(void) {
    charge(BLOCK_SIZE);
    char *block = malloc(BLOCK_SIZE);
    if (block)
        return block;
#ifdef FIXED
    charge(-BLOCK_SIZE);
#else
    quota_used -= BLOCK_SIZE; // RACE
#endif
    return NULL;
}

static void *fill(void *arg) {
    char **row = arg;
    for (int i = 0; i < BLOCKS; i++)
        if ((row[i] = quota_alloc()))
            row[i][0] = 'x';
    return NULL;
}

int main(void) {
    pthread_t t[WORKERS];
    int started = 0;
    while (started < WORKERS && pthread_create(&t[started], NULL, fill, blocks[started]) == 0)
        started++;
    for (int i = 0; i < started; i++)
        pthread_join(t[i], NULL);
    for (int w = 0; w < WORKERS; w++)
        for (int i = 0; i < BLOCKS; i++)
            if (blocks[w][i]) {
                free(blocks[w][i]);
                charge(-BLOCK_SIZE);
            }
    return quota_used == 0 ? 0 : 1;
}
