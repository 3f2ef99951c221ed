// oneTBB's concurrent_hash_map.
#include <conzz.h>
#include <oneapi/tbb/concurrent_hash_map.h>

using Map = tbb::concurrent_hash_map<long, long, tbb::tbb_hash_compare<long>,
                                     std::allocator<std::pair<const long, long>>>;
static Map *map;
static long key() { return conzz_choose(0, 63); }

CONZZ_SET_UP { map = new Map; }
CONZZ_TEAR_DOWN { delete map; }

CONZZ_OPERATION(insert) { return map->insert({key(), 1}); }
CONZZ_OPERATION(erase) { return map->erase(key()); }
CONZZ_OPERATION(increment) {
    Map::accessor entry;
    map->insert(entry, key());
    return ++entry->second;
}
CONZZ_OPERATION(find) {
    Map::const_accessor entry;
    return map->find(entry, key()) ? entry->second : 0;
}
