// Nodes elect a leader by messages. A node that restarts forgets its vote, and may give a second.
#include "harness.h"

enum { NODES = 5, MAJORITY = 3 };
static pthread_mutex_t locks[NODES];
static atomic_int voted_for[NODES];
static atomic_int leaders;

static bool ask(int node, int candidate) {
    bool is_granted = false;
    LOCKED(&locks[node]) {
        is_granted = !voted_for[node];
        if (is_granted)
            voted_for[node] = candidate + 1;
    }
    return is_granted;
}

// A candidate gives up at its first refusal.
static void stand(int number) {
    int votes = 0;
    while (votes < MAJORITY && ask(number ? NODES - 1 - votes : votes, number))
        votes++;
    if (votes == MAJORITY)
        assert(leaders++ == 0);
}

static void restart(int number) {
    for (int node = 0; node < NODES; node++)
        LOCKED(&locks[node])
    if (node == number && voted_for[0] && voted_for[NODES - 2] && !leaders)
        voted_for[node] = 0;
}

int main(void) {
    for (int node = 0; node < NODES; node++)
        pthread_mutex_init(&locks[node], NULL);
    start(stand, 2);
    start(restart, 1);
    join_all();
}
