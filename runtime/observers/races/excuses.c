#include "runtime/observers/races/excuses.h"

#include "runtime/memory/arena.h"

struct range {
    uintptr_t start;
    size_t size;
};

static struct {
    struct range *benign;
    unsigned benign_count, benign_capacity;
    struct table ignore_depths; // By thread.
} excuses;

bool excuses_cover(const struct task *task, uintptr_t address) {
    const struct table_slot *depth = table_find(&excuses.ignore_depths, (uintptr_t)task);
    if (depth && depth->number > 0)
        return true;
    for (unsigned i = 0; i < excuses.benign_count; i++)
        if (address - excuses.benign[i].start < excuses.benign[i].size)
            return true;
    return false;
}

void excuses_ignore(const struct task *self, int change) {
    uint64_t *depth = &table_slot(&excuses.ignore_depths, (uintptr_t)self)->number;
    if (change > 0 || *depth > 0)
        *depth += (uint64_t)change;
}

void excuses_add_benign(const void *address, size_t size) {
    excuses.benign = arena_grow(excuses.benign, sizeof *excuses.benign, &excuses.benign_capacity,
                                excuses.benign_count + 1);
    excuses.benign[excuses.benign_count++] = (struct range){(uintptr_t)address, size};
}
