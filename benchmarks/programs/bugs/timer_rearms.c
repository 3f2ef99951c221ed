// Cancelling waits for a running callback once, but the callback may have armed the timer again.
#include "harness.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t is_idle = PTHREAD_COND_INITIALIZER;
static bool is_armed = true, is_running;
static atomic_int packets, is_closed;

static void tick(int number) {
    for (int i = number; i < 6; i++) {
        bool is_due = false;
        LOCKED(&lock) {
            is_running = is_due = is_armed;
            is_armed = false;
        }
        if (!is_due)
            continue;
        assert(!is_closed);
        bool has_backlog = atomic_exchange(&packets, 0) == 2;
        LOCKED(&lock) {
            is_armed = has_backlog;
            is_running = false;
            pthread_cond_signal(&is_idle);
        }
    }
}

static void receive(int number) {
    for (int i = 0; i < 3 * number; i++)
        packets++;
}

int main(void) {
    start(tick, 1);
    start(receive, 1);
    LOCKED(&lock) {
        is_armed = false;
        while (is_running)
            pthread_cond_wait(&is_idle, &lock);
    }
    is_closed = 1;
    join_all();
}
