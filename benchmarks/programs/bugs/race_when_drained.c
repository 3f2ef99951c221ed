// A data race: a queue's statistics are reset without the lock when a flush finds it exactly
// drained after it was full.
#include "harness.h"

enum { ITEMS = 40, FULL = 16 };
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int length, taken;
int high_water;

static void produce(int number) {
    for (int i = number; i < ITEMS; i++)
        LOCKED(&lock)
    if (++length > high_water)
        high_water = length;
}

static void consume(int number) {
    for (int i = number; i <= ITEMS; i++)
        LOCKED(&lock) {
            taken += length > 0;
            length -= length > 0;
        }
}

static void flush(int number) {
    for (int i = 0; i < 2 * number; i++) {
        bool is_drained = false;
        LOCKED(&lock)
        is_drained = length == 0 && high_water >= FULL && taken < ITEMS;
        if (is_drained)
            high_water = 0;
    }
}

int main(void) {
    start(produce, 1);
    start(consume, 1);
    start(flush, 1);
    join_all();
}
