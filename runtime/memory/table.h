// runtime/memory/table.h: a hash table from non-zero 64-bit keys to 64-bit values.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct table_slot {
    uint64_t key;
    union {
        uint64_t number;
        void *pointer;
    };
};

// All zero is an empty table. Slots move when the table grows.
struct table {
    struct table_slot *slots;
    uint32_t mask, count;
};

// The key's slot, or the empty one where it belongs. The table has slots.
static inline struct table_slot *table_probe(const struct table *table, uint64_t key) {
    uint32_t index = (uint32_t)((key * 0x9e3779b97f4a7c15ULL) >> 32);
    for (;; index++) {
        struct table_slot *slot = &table->slots[index & table->mask];
        if (slot->key == key || slot->key == 0)
            return slot;
    }
}

static inline struct table_slot *table_find(const struct table *table, uint64_t key) {
    struct table_slot *slot = table->slots ? table_probe(table, key) : NULL;
    return slot && slot->key ? slot : NULL;
}

// The key's slot, added with the value 0 if it was missing.
struct table_slot *table_slot(struct table *table, uint64_t key);

// Returns true if the key was missing.
static inline bool table_add(struct table *table, uint64_t key) {
    uint32_t before = table->count;
    table_slot(table, key);
    return table->count != before;
}

// Other slots may move.
void table_remove(struct table *table, struct table_slot *slot);

void table_clear(struct table *table);
