// runtime/models/weak/stores.h: the last stores to each atomic, in their modification order.
//
// Invariant: the program's memory holds the value of the newest. So whatever reads or writes it
// without our knowing acts on that store, and stays coherent.
#pragma once

#include "runtime/observers/races/released.h"
#include "runtime/weak/views.h"

struct store {
    uint64_t value; // For the newest, as of the last operation.
    uint64_t key;   // The same in another run.
    uint64_t made_ns;
    const struct task *writer; // NULL for what was there at first.
    uint32_t position;
    bool is_update;         // Nothing may come between it and the store before it.
    struct view seen;       // When each thread first read or wrote it.
    struct view released;   // To whoever acquires it.
    struct released clocks; // The same for the race checks, once it is no longer the newest.
};

struct location {
    struct store **stores; // The oldest first. There is at least one.
    unsigned count, capacity;
    struct location *next; // In its word.
    uint8_t bytes;
};

// The store that has `age` newer ones.
static inline struct store *location_store(const struct location *location, unsigned age) {
    return location->stores[location->count - 1 - age];
}

// NULL if no stores are kept for those bytes: they have been used with another size, other
// processes share them, or there are too many atomics.
struct location *location_at(uintptr_t address, size_t size);

// From now on, none are.
void locations_give_up(uintptr_t address, size_t size);

// Adds a zeroed store that has `age` newer ones. The oldest may go.
struct store *location_add(struct location *location, unsigned age);

// The memory is freed, or is used anew.
void locations_forget(uintptr_t start, size_t size);
