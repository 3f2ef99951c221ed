// Each of five threads moves an entry to the next shard once, under both locks, amid other work.
#include "harness.h"

enum { SHARDS = 5, LOOKUPS = 12 };
static pthread_mutex_t locks[SHARDS];
static int sizes[SHARDS];

static void serve(int number) {
    for (int i = 0; i < LOOKUPS; i++)
        LOCKED(&locks[number]) {
            sizes[number]++;
            if (i == 2 * number + 1)
                LOCKED(&locks[(number + 1) % SHARDS]) {
                    sizes[number]--;
                    sizes[(number + 1) % SHARDS]++;
                }
        }
}

int main(void) {
    for (int shard = 0; shard < SHARDS; shard++)
        pthread_mutex_init(&locks[shard], NULL);
    start(serve, SHARDS);
    join_all();
}
