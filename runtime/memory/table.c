#include "runtime/memory/table.h"

#include "runtime/log/check.h"
#include "runtime/memory/arena.h"

enum { FIRST_CAPACITY = 16 };

static size_t bytes_of(const struct table *table) {
    return ((size_t)table->mask + 1) * sizeof *table->slots;
}

static void grow(struct table *table) {
    struct table old = *table;
    table->mask = old.slots ? old.mask * 2 + 1 : FIRST_CAPACITY - 1;
    table->slots = arena_allocate(bytes_of(table));
    for (uint32_t i = 0; old.slots && i <= old.mask; i++)
        if (old.slots[i].key)
            *table_probe(table, old.slots[i].key) = old.slots[i];
    table_clear(&old);
}

struct table_slot *table_slot(struct table *table, uint64_t key) {
    if (table->count >= table->mask / 2)
        grow(table);
    struct table_slot *slot = table_probe(table, key);
    if (!slot->key) {
        slot->key = key;
        table->count++;
    }
    return slot;
}

void table_remove(struct table *table, struct table_slot *slot) {
    CHECK(slot->key && table->count > 0);
    *slot = (struct table_slot){0};
    table->count--;
    // The keys that follow may have passed over it.
    for (size_t index = (size_t)(slot - table->slots) + 1; table->slots[index & table->mask].key;
         index++) {
        struct table_slot moved = table->slots[index & table->mask];
        table->slots[index & table->mask] = (struct table_slot){0};
        *table_probe(table, moved.key) = moved;
    }
}

void table_clear(struct table *table) {
    arena_recycle(table->slots, bytes_of(table));
    *table = (struct table){0};
}
