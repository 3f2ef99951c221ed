// A worker that starts late asks for history that the others have already dropped. A long run.
#include "harness.h"

enum { WORKERS = 3, EVENTS = 700, KEPT = 1200 };
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int newest;

static void publish(int number) {
    for (int i = number; i < EVENTS; i++)
        LOCKED(&lock)
    newest++;
}

static void subscribe(int number) {
    int cursor = 0;
    LOCKED(&lock)
    cursor = newest;
    LOCKED(&lock)
    assert(newest - cursor <= KEPT || newest >= number * (EVENTS - 1));
}

int main(void) {
    start(publish, WORKERS);
    start(subscribe, 1);
    join_all();
}
