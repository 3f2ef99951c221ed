// Two processes count in one SQLite database in WAL mode, and their parent reads and checkpoints.
#include <assert.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WRITERS = 2, ROUNDS = 3, PATIENCE_MS = 600000 };

static int take_number(void *number, int count, char **texts, char **names) {
    (void)count, (void)names;
    *(long *)number = strtol(texts[0], NULL, 10);
    return 0;
}

static long run(sqlite3 *database, const char *statement) {
    long number = 0;
    int result = SQLITE_BUSY;
    while (result == SQLITE_BUSY) // Not every lock asks the busy handler.
        result = sqlite3_exec(database, statement, take_number, &number, NULL);
    assert(result == SQLITE_OK);
    return number;
}

static sqlite3 *open_database(void) {
    sqlite3 *database = NULL;
    assert(sqlite3_open("count.db", &database) == SQLITE_OK);
    sqlite3_busy_timeout(database, PATIENCE_MS);
    run(database, "PRAGMA synchronous = OFF");
    return database;
}

int main(void) {
    sqlite3 *database = open_database();
    run(database, "PRAGMA journal_mode = WAL; CREATE TABLE t (n); INSERT INTO t VALUES (0)");
    sqlite3_close(database);
    for (int i = 0; i < WRITERS; i++) {
        if (fork() != 0)
            continue;
        database = open_database();
        for (int round = 0; round < ROUNDS; round++)
            run(database, "UPDATE t SET n = n + 1");
        _exit(sqlite3_close(database));
    }
    database = open_database();
    run(database, "SELECT n FROM t; PRAGMA wal_checkpoint; SELECT n FROM t");
    for (int status; wait(&status) > 0;)
        assert(status == 0);
    assert(run(database, "SELECT n FROM t") == WRITERS * ROUNDS);
    return sqlite3_close(database);
}
