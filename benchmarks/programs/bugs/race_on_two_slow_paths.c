// A data race between two paths that run only under contention: each counts its retries in one
// plain variable.
#include "harness.h"

enum { CHANGES = 6, RETRIES_TO_NOTE = 2 };
static atomic_int top, bottom;
int slow_paths;

static void change(atomic_int *end) {
    int retries = 0;
    for (int seen = *end; !swap_if(end, seen, seen + 1); seen = *end)
        retries++;
    if (retries == RETRIES_TO_NOTE)
        slow_paths++;
}

static void work(int number) {
    for (int i = 0; i < (number < 2 ? 1 : CHANGES); i++)
        change(number % 2 ? &top : &bottom);
}

int main(void) {
    start(work, 4);
    join_all();
}
