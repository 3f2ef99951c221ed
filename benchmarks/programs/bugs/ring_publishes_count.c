// Producers claim a slot and then add to a count, so a slow one's slot is read before it is
// written. The stale value is told from a new one by its lap, which has too few bits.
#include "harness.h"

enum { PRODUCERS = 3, ITEMS = 4, SLOTS = 4, LAPS = 2 };
static atomic_int claimed, published, consumed, slots[SLOTS];

static void produce(int number) {
    for (int i = 0; i < ITEMS; i++) {
        int ticket = claimed++;
        while (ticket - consumed >= SLOTS)
            sched_yield();
        slots[ticket % SLOTS] = ticket + 1;
        published += number < PRODUCERS;
    }
}

static void consume(int number) {
    for (int ticket = 0; ticket < number * ITEMS; ticket++) {
        while (published <= ticket)
            sched_yield();
        int item = slots[ticket % SLOTS];
        bool is_of_this_lap = item && (item - 1) / SLOTS % LAPS == ticket / SLOTS % LAPS;
        assert(!is_of_this_lap || item == ticket + 1);
        consumed++;
    }
}

int main(void) {
    start(produce, PRODUCERS);
    start(consume, 1);
    join_all();
}
