#include "runtime/processes/shared_memory.h"

#include <string.h>

#include "runtime/memory/arena.h"

struct shared_memory shared_memory;

void shared_memory_add(struct shared_mapping mapping) {
    for (unsigned i = 0; i < shared_memory.count; i++) {
        const struct shared_mapping *old = &shared_memory.mappings[i];
        shared_memory.has_aliases |= old->first.object == mapping.first.object &&
                                     old->first.offset < mapping.first.offset + mapping.size &&
                                     mapping.first.offset < old->first.offset + old->size;
    }
    shared_memory.mappings = arena_grow(shared_memory.mappings, sizeof mapping,
                                        &shared_memory.capacity, shared_memory.count + 1);
    shared_memory.mappings[shared_memory.count++] = mapping;
}

void shared_memory_remove(uintptr_t start, size_t size) {
    uintptr_t end = start + size;
    for (unsigned i = shared_memory.count; i-- > 0;) {
        struct shared_mapping *old = &shared_memory.mappings[i], tail = *old;
        if (old->start >= end || start >= old->start + old->size)
            continue;
        if (old->start < start)
            old->size = start - old->start;
        else
            memmove(old, old + 1, (--shared_memory.count - i) * sizeof *old);
        if (tail.start + tail.size <= end)
            continue;
        tail.first.offset += end - tail.start;
        tail.size -= end - tail.start;
        tail.start = end;
        shared_memory_add(tail);
    }
}

const struct shared_mapping *shared_memory_find(const volatile void *address) {
    for (unsigned i = 0; i < shared_memory.count; i++)
        if ((uintptr_t)address - shared_memory.mappings[i].start < shared_memory.mappings[i].size)
            return &shared_memory.mappings[i];
    return NULL;
}

struct shared_address shared_memory_name(uintptr_t address) {
    const struct shared_mapping *mapping = shared_memory_find((const void *)address);
    if (!mapping)
        return (struct shared_address){0};
    return (struct shared_address){mapping->first.object,
                                   mapping->first.offset + address - mapping->start};
}

uintptr_t shared_memory_locate(struct shared_address byte) {
    for (unsigned i = 0; byte.object && i < shared_memory.count; i++) {
        const struct shared_mapping *mapping = &shared_memory.mappings[i];
        if (mapping->first.object == byte.object &&
            byte.offset - mapping->first.offset < mapping->size)
            return mapping->start + byte.offset - mapping->first.offset;
    }
    return 0;
}
