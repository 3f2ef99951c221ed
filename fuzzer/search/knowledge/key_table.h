// fuzzer/search/knowledge/key_table.h: sets and maps of 64-bit keys. Every event of every run is
// looked up in several, so they are flat, inline and cheap to empty, which GLib's tables are not.
//
// A zeroed table is empty. Keys are hashes or addresses; 0 is kept under an arbitrary other key.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct key_set {
    uint64_t *keys; // 0 marks a free slot.
    uint32_t count;
    uint32_t capacity; // 0, or a power of two.
};

union key_value {
    uint64_t number;
    void *pointer;
    const void *constant;
};

struct key_map {
    struct key_set set;
    union key_value *values; // Beside the keys.
};

// Doubles the room. `values` is NULL for a set.
void key_table_grow(struct key_set *set, union key_value **values);

static inline uint64_t key_table_stored(uint64_t key) { return key ? key : 0x6b8e3f1d5a7c9e21ULL; }

// The slot that holds a stored key, or the free one where it belongs. The table has a capacity.
static inline uint32_t key_table_slot(const struct key_set *set, uint64_t stored) {
    uint32_t slot = (uint32_t)((stored * 0x9e3779b97f4a7c15ULL >> 32) * set->capacity >> 32);
    while (set->keys[slot] != stored && set->keys[slot])
        slot = (slot + 1) & (set->capacity - 1);
    return slot;
}

// Sets `*slot` to the key's. Returns true if the key was missing.
static inline bool key_table_insert(struct key_set *set, union key_value **values, uint64_t key,
                                    uint32_t *slot) {
    if (G_UNLIKELY(set->count >= set->capacity / 8 * 5)) // Any fuller, and probes grow long.
        key_table_grow(set, values);
    key = key_table_stored(key);
    *slot = key_table_slot(set, key);
    if (set->keys[*slot])
        return false;
    set->keys[*slot] = key;
    set->count++;
    return true;
}

// Returns true if the key was missing.
static inline bool key_set_add(struct key_set *set, uint64_t key) {
    uint32_t slot;
    return key_table_insert(set, NULL, key, &slot);
}

static inline bool key_set_has(const struct key_set *set, uint64_t key) {
    return set->count && set->keys[key_table_slot(set, key_table_stored(key))];
}

// All zero if the key is missing.
static inline union key_value key_map_get(const struct key_map *map, uint64_t key) {
    if (!map->set.count)
        return (union key_value){0};
    uint32_t slot = key_table_slot(&map->set, key_table_stored(key));
    return map->set.keys[slot] ? map->values[slot] : (union key_value){0};
}

// The key's value, which starts as zero. The pointer holds until the next call of this.
static inline union key_value *key_map_at(struct key_map *map, uint64_t key) {
    uint32_t slot;
    if (key_table_insert(&map->set, &map->values, key, &slot))
        map->values[slot].number = 0;
    return &map->values[slot];
}

// Drops the keys that have any of these bits.
void key_set_drop_matching(struct key_set *set, uint64_t bits);

// These keep the room, unless it was mostly unused.
void key_set_empty(struct key_set *set);
void key_map_empty(struct key_map *map);

// These leave a zeroed table.
void key_set_clear(struct key_set *set);
void key_map_clear(struct key_map *map);
void key_map_clear_full(struct key_map *map, GDestroyNotify free_pointer);

typedef struct key_set KeySet;
typedef struct key_map KeyMap;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KeySet, key_set_clear)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KeyMap, key_map_clear)
