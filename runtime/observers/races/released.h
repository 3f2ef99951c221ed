// runtime/observers/races/released.h: what has been released through each word of memory.
#pragma once

#include <stddef.h>

#include "runtime/observers/races/vector_clock.h"

// Atomics of several sizes may share a word.
struct released {
    struct vector_clock clock;
    struct vector_clock *by_readers; // Of a read-write lock; NULL until there are some.
    const void *address;             // NULL once two addresses have been used.
    uint32_t writer;                 // The thread whose release sequence is running.
    bool outlives_block; // A thread that has been woken may acquire it after it is freed.
};

// Made if it is missing.
struct released *released_at(const void *address);

// NULL if it is missing.
struct released *released_find(const void *address);

// Empties the clocks.
void released_clear(struct released *released);

// Drops the records of a heap block that is freed.
void released_free(uintptr_t start, size_t size);
