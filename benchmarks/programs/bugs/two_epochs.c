// Epoch-based reclamation that frees a block one epoch too soon.
#include "harness.h"

enum { READERS = 2, UPDATES = 4, IDLE = -1 };
static atomic_int epoch, announced[READERS] = {IDLE, IDLE}, is_freed[UPDATES + 1], current;

static void look(int number) {
    for (int i = 0; i < 2; i++) {
        announced[number] = epoch;
        int block = current;
        assert(!is_freed[block] || block == 0);
        announced[number] = IDLE;
    }
}

static void update(int number) {
    int retired_in[UPDATES];
    for (int block = 0; block < UPDATES; block++) {
        current = block + 1;
        int now = retired_in[block] = epoch;
        bool may_advance = block % 2;
        for (int reader = 0; reader < number; reader++) {
            int seen = announced[reader];
            may_advance &= seen == IDLE || seen == now;
        }
        for (int old = 0; may_advance && old < block; old++)
            is_freed[old] = retired_in[old] <= now;
        epoch += may_advance;
    }
}

int main(void) {
    start(look, READERS);
    start(update, 1);
    join_all();
}
