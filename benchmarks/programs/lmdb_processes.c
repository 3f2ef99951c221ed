// Two processes move money between two accounts of one LMDB database, and a third reads both.
#include <assert.h>
#include <lmdb.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WRITERS = 2, ROUNDS = 3 };

static MDB_env *environment;
static MDB_dbi table;

static MDB_txn *begin(unsigned flags) {
    MDB_txn *transaction = NULL;
    if (!environment) {
        mdb_env_create(&environment);
        assert(mdb_env_open(environment, "bank.mdb", MDB_NOSUBDIR | MDB_NOSYNC, 0600) == 0);
    }
    assert(mdb_txn_begin(environment, NULL, flags, &transaction) == 0);
    mdb_dbi_open(transaction, NULL, 0, &table);
    return transaction;
}

static long balance(MDB_txn *transaction, char *name) {
    MDB_val value;
    long amount = 0;
    if (mdb_get(transaction, table, &(MDB_val){1, name}, &value) == 0)
        memcpy(&amount, value.mv_data, sizeof amount);
    return amount;
}

static void add(MDB_txn *transaction, char *name, long change) {
    long amount = balance(transaction, name) + change;
    mdb_put(transaction, table, &(MDB_val){1, name}, &(MDB_val){sizeof amount, &amount}, 0);
}

static void transfer(void) {
    MDB_txn *transaction = begin(0);
    add(transaction, "a", -1);
    add(transaction, "b", 1);
    assert(mdb_txn_commit(transaction) == 0);
}

static long audit(void) {
    MDB_txn *transaction = begin(MDB_RDONLY);
    long moved = balance(transaction, "b");
    assert(moved + balance(transaction, "a") == 0);
    mdb_txn_abort(transaction);
    return moved;
}

int main(void) {
    transfer();
    for (int i = 0; i < WRITERS; i++) {
        if (fork() != 0)
            continue;
        environment = NULL; // A child must open its own.
        for (int round = 0; round < ROUNDS; round++)
            transfer();
        _exit(0);
    }
    for (int round = 0; round < ROUNDS; round++)
        audit();
    for (int status; wait(&status) > 0;)
        assert(status == 0);
    assert(audit() == 1 + WRITERS * ROUNDS);
}
