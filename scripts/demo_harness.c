// The README's harness: an account, and the list of its operations.
#include <conzz.h>
#include <stdatomic.h>

static atomic_long balance;

static long withdraw_if_covered(long amount) {
    if (balance < amount)
        return 0;
    balance -= amount;
    return amount;
}

CONZZ_OPERATION(deposit) { return atomic_fetch_add(&balance, conzz_choose(1, 9)); }
CONZZ_OPERATION(withdraw) { return withdraw_if_covered(conzz_choose(1, 9)); }
