// libcuckoo's hash map, from its smallest size.
#include <conzz.h>
#include <libcuckoo/cuckoohash_map.hh>

static libcuckoo::cuckoohash_map<long, long> *map;
static long key() { return conzz_choose(0, 63); }

CONZZ_SET_UP { map = new libcuckoo::cuckoohash_map<long, long>(8); }
CONZZ_TEAR_DOWN { delete map; }

CONZZ_OPERATION(insert) { return map->insert(key(), 1); }
CONZZ_OPERATION(erase) { return map->erase(key()); }
CONZZ_OPERATION(update) {
    long chosen = key();
    return map->update(chosen, conzz_choose(2, 4));
}
CONZZ_OPERATION(find) {
    long value = 0;
    map->find(key(), value);
    return value;
}
