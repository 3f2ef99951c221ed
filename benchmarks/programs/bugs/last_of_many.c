// Thirty-two clients share a connection that the last user closes. One that comes during the close
// opens it again too soon, which shows only to a third.
#include "harness.h"

enum { CLIENTS = 32 };
static atomic_int users, is_open, uses;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void use(int number) {
    LOCKED(&lock)
    if (users++ == 0)
        is_open = 1;
    bool is_long = number % 8 == 7;
    if (uses++ > CLIENTS / 2 && is_long)
        assert(is_open || users < 3);
    if (--users == 0)
        LOCKED(&lock)
    is_open = 0;
}

int main(void) {
    start(use, CLIENTS);
    join_all();
}
