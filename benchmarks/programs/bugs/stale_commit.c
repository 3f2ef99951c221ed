// Optimistic transactions validate what they read before they lock what they write, so two can each
// withdraw from a pair of accounts that covers only one.
#include "harness.h"

enum { TELLERS = 4, ACCOUNTS = 8, DEPOSITS = 20 };
static atomic_int versions[ACCOUNTS], balances[ACCOUNTS] = {50, 50};
static pthread_mutex_t locks[ACCOUNTS];

static void add(int account, int amount) {
    LOCKED(&locks[account]) {
        versions[account]++;
        balances[account] += amount;
        versions[account]++;
    }
}

static void withdraw(int account) {
    int other = account ^ 1, version = versions[other];
    if (version % 2 == 0 && balances[account] + balances[other] >= 80 && version == versions[other])
        add(account, -80);
}

static void serve(int number) {
    for (int i = 0; i < DEPOSITS; i++) {
        add(2 + (number + i) % (ACCOUNTS - 2), 1);
        if (number < 2 && i == 2 + 14 * number)
            withdraw(number);
    }
}

int main(void) {
    for (int account = 0; account < ACCOUNTS; account++)
        pthread_mutex_init(&locks[account], NULL);
    start(serve, TELLERS);
    join_all();
    assert(balances[0] + balances[1] >= 0);
}
