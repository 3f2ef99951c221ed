// Simpson's four-slot buffer, whose reader picks its slot before it says which pair it is reading.
#include "harness.h"

static atomic_int halves[2][2][2], slots[2], latest, reading;

static void write_values(int number) {
    for (int value = 1; value <= 4; value++) {
        int pair = !reading, slot = !slots[pair];
        halves[pair][slot][0] = value + number;
        halves[pair][slot][1] = value + number;
        slots[pair] = slot;
        latest = pair;
    }
}

static void read_values(int number) {
    for (int i = 0; i <= number; i++) {
        int pair = latest, slot = slots[pair];
        reading = pair;
        int first = halves[pair][slot][0];
        assert(first == halves[pair][slot][1]);
    }
}

int main(void) {
    start(write_values, 1);
    start(read_values, 1);
    join_all();
}
