// LevelDB on its file system in memory.
#include <conzz.h>
#include <helpers/memenv/memenv.h>
#include <leveldb/db.h>
#include <leveldb/env.h>
#include <leveldb/write_batch.h>

static leveldb::Options options;
static leveldb::DB *db;
static std::string number(long most) { return std::to_string(conzz_choose(1, most)); }

CONZZ_SET_UP {
    options.create_if_missing = true;
    options.env = leveldb::NewMemEnv(leveldb::Env::Default());
    leveldb::DB::Open(options, "db", &db);
}
CONZZ_TEAR_DOWN { delete db, delete options.env; }

CONZZ_OPERATION(write) {
    leveldb::WriteBatch batch;
    for (long left = conzz_choose(1, 2); left > 0; left--) {
        std::string key = number(4);
        batch.Put(key, number(9));
    }
    leveldb::WriteOptions manner;
    manner.sync = conzz_choose(0, 1);
    return db->Write(manner, &batch).ok();
}
CONZZ_OPERATION(remove) { return db->Delete({}, number(4)).ok(); }
CONZZ_OPERATION(get) {
    std::string value;
    return db->Get({}, number(4), &value).ok() ? std::stol(value) : 0;
}
CONZZ_OPERATION(compact) { return db->CompactRange(nullptr, nullptr), 0; }
