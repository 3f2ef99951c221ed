#include "runtime/models/weak/stores.h"

#include <string.h>

#include "runtime/base/run.h"
#include "runtime/log/limit.h"
#include "runtime/memory/arena.h"
#include "runtime/processes/shared_memory.h"

enum { WORD = 8, MOST_STORES = 8, MOST_WORDS = 1 << 14, FIRST_KEY = 1 };

static struct table words; // By their last byte, to their first location or to `given_up`.
static struct location given_up;

static void drop_store(struct store *store) {
    vector_clock_clear(&store->clocks.clock);
    arena_recycle(store, sizeof *store);
}

static void drop_locations(struct location *location) {
    for (struct location *next; location && location != &given_up; location = next) {
        next = location->next;
        for (unsigned i = 0; i < location->count; i++)
            drop_store(location->stores[i]);
        arena_recycle(location->stores, location->capacity * sizeof(struct store *));
        arena_recycle(location, sizeof *location);
    }
}

struct store *location_add(struct location *location, unsigned age) {
    // The two oldest stay if the new one comes between them.
    if (location->count >= MOST_STORES && age + 1 < location->count && !run_is_exhaustive()) {
        drop_store(location->stores[0]);
        memmove(location->stores, location->stores + 1, --location->count * sizeof(struct store *));
    }
    location->stores = arena_grow(location->stores, sizeof(struct store *), &location->capacity,
                                  location->count + 1);
    struct store **place = location->stores + location->count++ - age;
    memmove(place + 1, place, age * sizeof(struct store *));
    return *place = arena_allocate(sizeof **place);
}

static struct table_slot *slot_of(uintptr_t address) {
    struct table_slot *slot = table_find(&words, address | (WORD - 1));
    if (slot || words.count < MOST_WORDS)
        return slot ? slot : table_slot(&words, address | (WORD - 1));
    limit_reached_in_run(LIMIT_ATOMICS);
    return NULL;
}

void locations_give_up(uintptr_t address, size_t size) {
    for (uintptr_t word = address - address % WORD; word < address + size; word += WORD) {
        struct table_slot *slot = slot_of(word);
        if (!slot)
            return;
        drop_locations(slot->pointer);
        slot->pointer = &given_up;
    }
}

struct location *location_at(uintptr_t address, size_t size) {
    unsigned bytes = ((1U << size) - 1) << address % WORD;
    struct table_slot *slot = slot_of(address);
    if (!slot || slot->pointer == &given_up)
        return NULL;
    struct location *location = slot->pointer;
    while (location && !(location->bytes & bytes))
        location = location->next;
    if (LIKELY(location && location->bytes == bytes))
        return location;
    if (location || bytes > UINT8_MAX || shared_memory_find((const void *)address)) {
        locations_give_up(address, size);
        return NULL;
    }
    location = arena_allocate(sizeof *location);
    *location = (struct location){.next = slot->pointer, .bytes = (uint8_t)bytes};
    location_add(location, 0)->key = FIRST_KEY;
    return slot->pointer = location;
}

static void forget(struct table_slot *slot) {
    drop_locations(slot->pointer);
    table_remove(&words, slot);
}

OUT_OF_LINE void locations_forget(uintptr_t start, size_t size) {
    if (size / WORD <= words.mask) {
        for (uintptr_t word = start; words.count && word < start + size; word += WORD) {
            struct table_slot *slot = table_find(&words, word | (WORD - 1));
            if (slot)
                forget(slot);
        }
        return;
    }
    for (uint32_t i = 0; words.count && i <= words.mask; i++)
        while (words.slots[i].key && words.slots[i].key - start < size)
            forget(&words.slots[i]);
}
