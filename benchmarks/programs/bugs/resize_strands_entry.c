// A table with striped locks checks for a resize only when its bucket was empty. A long run.
#include "harness.h"

enum { WORKERS = 4, KEYS = 240, STRIPES = 8, LARGE = 512 };
static pthread_mutex_t stripes[STRIPES];
static atomic_int generation;
static bool is_present[2][WORKERS * KEYS];
static int chain_lengths[LARGE];

static void insert(int key) {
    int table = generation;
    LOCKED(&stripes[key % STRIPES]) {
        if (chain_lengths[key % LARGE]++ == 0 || key % 5)
            table = generation;
        is_present[table][key] = true;
    }
}

static void resize(void) {
    for (int stripe = 0; stripe < STRIPES; stripe++)
        pthread_mutex_lock(&stripes[stripe]);
    for (int key = 0; key < WORKERS * KEYS; key++)
        is_present[1][key] = is_present[0][key];
    generation = 1;
    for (int stripe = 0; stripe < STRIPES; stripe++)
        pthread_mutex_unlock(&stripes[stripe]);
}

static void fill(int number) {
    for (int i = 0; i < KEYS; i++) {
        insert(number * KEYS + i);
        if (number == 0 && i == KEYS / 3)
            resize();
    }
}

int main(void) {
    for (int stripe = 0; stripe < STRIPES; stripe++)
        pthread_mutex_init(&stripes[stripe], NULL);
    start(fill, WORKERS);
    join_all();
    for (int key = 0; key < WORKERS * KEYS; key++)
        assert(is_present[1][key]);
}
