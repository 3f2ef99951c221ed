// A sorted lock-free list that unlinks a node without marking it, so an insertion behind it is
// lost.
#include "harness.h"

enum { KEYS = 24 };
static atomic_int next[KEYS + 1];

static int before(int key) {
    int node = 0;
    for (int after; (after = next[node]) < key;)
        node = after;
    return node;
}

static void insert(int key) {
    int node, after;
    do {
        node = before(key);
        next[key] = after = next[node];
    } while (after < key || !swap_if(&next[node], after, key));
}

static void erase(int key) {
    while (!swap_if(&next[before(key)], key, next[key]))
        ;
}

static const int added[2][3] = {{3, 17, 21}, {7, 11, 13}};

static void add_keys(int number) {
    for (int i = 0; i < 3; i++)
        insert(added[number][i]);
}

static void erase_keys(int number) { erase(4 * number + 8); }

int main(void) {
    for (int key = 0; key < KEYS; key += 2)
        next[key] = key + 2;
    start(add_keys, 2);
    start(erase_keys, 1);
    join_all();
    for (int i = 0; i < 6; i++)
        assert(next[before(added[i / 3][i % 3])] == added[i / 3][i % 3]);
}
