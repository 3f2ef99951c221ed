// runtime/processes/shared_memory.h: the process's shared mappings, known by what they map.
#pragma once

#include "common/format/roster.h"

#include <stddef.h>

struct shared_mapping {
    uintptr_t start;
    size_t size;
    struct shared_address first; // Of the byte at `start`.
    const char *file;            // "" unless the run is described and it has one.
};

extern struct shared_memory {
    struct shared_mapping *mappings;
    unsigned count, capacity;
    bool has_aliases; // Some object has been mapped twice.
} shared_memory;

void shared_memory_add(struct shared_mapping mapping);
void shared_memory_remove(uintptr_t start, size_t size);

// NULL if no other process could have this byte mapped too.
const struct shared_mapping *shared_memory_find(const volatile void *address);

struct shared_address shared_memory_name(uintptr_t address);
// The first address of this process that has that byte, or 0.
uintptr_t shared_memory_locate(struct shared_address byte);

// One address for all that map the same byte.
static inline uintptr_t shared_memory_unalias(uintptr_t address) {
    uintptr_t first =
        shared_memory.has_aliases ? shared_memory_locate(shared_memory_name(address)) : 0;
    return first ? first : address;
}
