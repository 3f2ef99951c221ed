#include "fuzzer/search/knowledge/key_table.h"

enum {
    FIRST_CAPACITY = 64, // Enough for most tables of a small test's run.
    MOSTLY_UNUSED = 64,  // With one slot in this many used, starting anew is cheaper than wiping.
};

// Moves the keys that have none of the `dropped` bits to a table of this capacity.
static void rebuild(struct key_set *set, union key_value **values, uint32_t capacity,
                    uint64_t dropped) {
    struct key_set next = {.keys = g_new0(uint64_t, capacity), .capacity = capacity};
    union key_value *next_values = values ? g_new(union key_value, capacity) : NULL;
    for (uint32_t old = 0; old < set->capacity; old++) {
        uint64_t key = set->keys[old];
        if (!key || (key & dropped))
            continue;
        uint32_t slot = key_table_slot(&next, key);
        next.keys[slot] = key;
        next.count++;
        if (values)
            next_values[slot] = (*values)[old];
    }
    g_free(set->keys);
    *set = next;
    if (values) {
        g_free(*values);
        *values = next_values;
    }
}

void key_table_grow(struct key_set *set, union key_value **values) {
    rebuild(set, values, MAX(2 * set->capacity, (uint32_t)FIRST_CAPACITY), 0);
}

void key_set_drop_matching(struct key_set *set, uint64_t bits) {
    rebuild(set, NULL, set->capacity, bits);
}

void key_set_empty(struct key_set *set) {
    if (!set->count)
        return;
    if (set->capacity / MOSTLY_UNUSED > set->count)
        key_set_clear(set);
    else
        memset(set->keys, 0, set->capacity * sizeof *set->keys);
    set->count = 0;
}

void key_map_empty(struct key_map *map) { key_set_empty(&map->set); }

void key_set_clear(struct key_set *set) {
    g_free(set->keys);
    *set = (struct key_set){0};
}

void key_map_clear(struct key_map *map) {
    key_set_clear(&map->set);
    g_clear_pointer(&map->values, g_free);
}

void key_map_clear_full(struct key_map *map, GDestroyNotify free_pointer) {
    for (uint32_t slot = 0; slot < map->set.capacity; slot++)
        if (map->set.keys[slot] && map->values[slot].pointer)
            free_pointer(map->values[slot].pointer);
    key_map_clear(map);
}
