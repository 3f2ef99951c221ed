// fuzzer/search/key_set.h: GLib tables whose keys are 64-bit hashes, held in the pointer itself.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

static inline void *as_key(uint64_t key) { return (void *)(uintptr_t)key; }

static inline GHashTable *key_set_new(void) { return g_hash_table_new(NULL, NULL); }

// With values that the table frees.
static inline GHashTable *key_map_new(GDestroyNotify free_value) {
    return g_hash_table_new_full(NULL, NULL, NULL, free_value);
}

// Returns true if the key was missing.
static inline bool key_set_add(GHashTable *set, uint64_t key) {
    return g_hash_table_add(set, as_key(key));
}

static inline bool key_set_has(GHashTable *set, uint64_t key) {
    return g_hash_table_contains(set, as_key(key));
}

static inline void *key_map_get(GHashTable *map, uint64_t key) {
    return g_hash_table_lookup(map, as_key(key));
}

// For a map of counts: returns the count after adding `more`.
static inline size_t key_map_count(GHashTable *map, uint64_t key, size_t more) {
    size_t count = GPOINTER_TO_SIZE(key_map_get(map, key)) + more;
    g_hash_table_insert(map, as_key(key), GSIZE_TO_POINTER(count));
    return count;
}
