// Lamport's bakery lock, without the flag that says that a thread is choosing its ticket.
#include "harness.h"

enum { CUSTOMERS = 4 };
static atomic_int tickets[CUSTOMERS], inside;

static bool is_ahead(int other, int number, int mine) {
    int ticket = tickets[other];
    return ticket && (ticket < mine || (ticket == mine && other < number));
}

static void visit(int number) {
    int mine = 1;
    for (int other = 0; other < CUSTOMERS; other++) {
        int ticket = tickets[other];
        mine = ticket >= mine ? ticket + 1 : mine;
    }
    tickets[number] = mine;
    for (int other = 0; other < CUSTOMERS; other++)
        while (is_ahead(other, number, mine))
            sched_yield();
    assert(inside++ == 0);
    inside--;
    tickets[number] = 0;
}

int main(void) {
    start(visit, CUSTOMERS);
    join_all();
}
