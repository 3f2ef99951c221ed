// A snapshot that trusts two equal scans, though the values can change and change back between
// them.
#include "harness.h"

enum { BOXES = 3 };
static atomic_int tokens[BOXES] = {1};

// The token is put down before it is taken up, so some box always has it.
static void move_token(int number) {
    for (int step = 0; step < 3 * BOXES; step++) {
        int from = (number + 2 * step) % BOXES;
        tokens[(from + 2) % BOXES] = 1;
        tokens[from] = 0;
    }
}

static int scan(void) {
    int seen = 0;
    for (int box = 0; box < BOXES; box++)
        seen |= tokens[box] << box;
    return seen;
}

static void audit(int number) {
    int first = scan();
    assert(first != scan() || first || !number);
}

int main(void) {
    start(move_token, 1);
    start(audit, 1);
    join_all();
}
