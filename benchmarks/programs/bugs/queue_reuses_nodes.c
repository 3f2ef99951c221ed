// A Michael-Scott queue whose nodes are reused at once, with no tag on its head or tail.
#include "harness.h"

enum { NODES = 8, PAIRS = 2 };
static atomic_int next[NODES], values[NODES], is_taken[NODES] = {1, 1}, head = 1, tail = 1, balance;

static void put(int value) {
    int node = 1;
    while (!swap_if(&is_taken[node], 0, 1))
        node = (node + 1) % NODES;
    values[node] = value;
    next[node] = 0;
    for (;;) {
        int last = tail, after = next[last];
        if (last != tail)
            continue;
        if (after) {
            swap_if(&tail, last, after);
        } else if (swap_if(&next[last], 0, node)) {
            swap_if(&tail, last, node);
            return;
        }
    }
}

static int take(void) {
    for (;;) {
        int first = head, last = tail, after = next[first];
        if (first != head)
            continue;
        assert(after);
        int value = values[after];
        if (first == last) {
            swap_if(&tail, last, after);
        } else if (swap_if(&head, first, after)) {
            is_taken[first] = 0;
            return value;
        }
    }
}

static void work(int number) {
    for (int i = 0; i < PAIRS; i++) {
        int value = 1 << (number * PAIRS + i);
        put(value);
        balance += value - take();
    }
}

int main(void) {
    start(work, 2);
    join_all();
    assert(balance == 0);
}
