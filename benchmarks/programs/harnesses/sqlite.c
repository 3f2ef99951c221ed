// SQLite's shared cache, with a connection in each thread.
#include <conzz.h>
#include <sqlite3.h>

static _Thread_local sqlite3 *db;

// The first value that the statement gives, or else how many rows it changes.
static long run(const char *sql, long key, long size) {
    sqlite3_stmt *statement;
    int status = sqlite3_prepare_v2(db, sql, -1, &statement, 0);
    sqlite3_bind_int64(statement, 1, key), sqlite3_bind_int64(statement, 2, size);
    status = status ? status : sqlite3_step(statement);
    long result = status == SQLITE_ROW ? sqlite3_column_int(statement, 0) : sqlite3_changes(db);
    sqlite3_finalize(statement);
    return status == SQLITE_LOCKED ? CONZZ_NO_EFFECT : result;
}

CONZZ_THREAD_SET_UP {
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI;
    sqlite3_open_v2("file:db?mode=memory&cache=shared", &db, flags, 0);
    if (conzz_thread() == 0)
        run("CREATE TABLE t(k INTEGER PRIMARY KEY, v)", 0, 0);
}
CONZZ_THREAD_TEAR_DOWN { sqlite3_close(db); }

#define KEY conzz_choose(1, 8)
CONZZ_OPERATION(put) {
    return run("REPLACE INTO t VALUES(?, zeroblob(?))", KEY, conzz_choose(0, 9000));
}
CONZZ_OPERATION(delete) { return run("DELETE FROM t WHERE k = ?", KEY, 0); }
CONZZ_OPERATION(total) { return run("SELECT total(length(v)) FROM t", 0, 0); }
CONZZ_OPERATION(read) {
    sqlite3_blob *blob;
    char byte;
    int status = sqlite3_blob_open(db, "main", "t", "v", KEY, 0, &blob);
    status = status ? status : sqlite3_blob_read(blob, &byte, 1, (int)conzz_choose(0, 9000));
    sqlite3_blob_close(blob);
    return status == SQLITE_LOCKED || status == SQLITE_ABORT ? CONZZ_NO_EFFECT : status;
}
