#include "runtime/check/vector_clock.h"

#include <string.h>

#include "runtime/base/arena.h"

static void extend(struct vector_clock *clock, unsigned count) {
    if (count <= clock->count)
        return;
    clock->entries = arena_grow(clock->entries, sizeof *clock->entries, &clock->capacity, count);
    clock->count = count;
}

void vector_clock_tick(struct vector_clock *clock, uint32_t thread) {
    extend(clock, thread + 1);
    struct clock_entry *own = &clock->entries[thread];
    own->forced = own->happened = ++own->weak;
}

static void join_weak(struct clock_entry *into, const struct clock_entry *from) {
    into->weak = from->weak;
    into->culprit = from->culprit;
    into->culprit_thread = from->culprit_thread;
}

void vector_clock_join(struct vector_clock *into, const struct vector_clock *from,
                       enum clock_edge edge) {
    extend(into, from->count);
    for (unsigned i = 0; i < from->count; i++) {
        struct clock_entry *mine = &into->entries[i];
        const struct clock_entry *theirs = &from->entries[i];
        if (theirs->weak > mine->weak)
            join_weak(mine, theirs);
        if (theirs->happened > mine->happened)
            mine->happened = theirs->happened;
        if (edge == EDGE_FORCED && theirs->forced > mine->forced)
            mine->forced = theirs->forced;
    }
}

void vector_clock_join_blaming(struct vector_clock *into, const struct vector_clock *from,
                               uint32_t position, uint32_t thread) {
    extend(into, from->count);
    for (unsigned i = 0; i < from->count; i++) {
        struct clock_entry *mine = &into->entries[i];
        const struct clock_entry *theirs = &from->entries[i];
        if (theirs->weak <= mine->weak)
            continue;
        join_weak(mine, theirs);
        if (theirs->happened == theirs->weak) { // No earlier link was at fault.
            mine->culprit = position;
            mine->culprit_thread = thread;
        }
    }
}

void vector_clock_clear(struct vector_clock *clock) {
    if (clock->count)
        memset(clock->entries, 0, clock->count * sizeof *clock->entries);
    clock->count = 0;
}

void vector_clock_free(struct vector_clock *clock) {
    arena_recycle(clock->entries, clock->capacity * sizeof *clock->entries);
    *clock = (struct vector_clock){0};
}
