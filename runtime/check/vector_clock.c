#include "runtime/check/vector_clock.h"

#include <string.h>

#include "runtime/base/arena.h"
#include "runtime/check/scan.h"

static void extend(struct clock_times *times, unsigned count) {
    if (count <= times->count)
        return;
    times->items = arena_grow(times->items, sizeof *times->items, &times->capacity, count);
    times->count = count;
}

static void extend_weak(struct vector_clock *clock, unsigned count) {
    if (count <= clock->weak_count)
        return;
    clock->weak = arena_grow(clock->weak, sizeof *clock->weak, &clock->weak_capacity, count);
    clock->weak_count = count;
}

void vector_clock_tick(struct vector_clock *clock, uint32_t thread) {
    extend(&clock->happened, thread + 1);
    extend(&clock->forced, thread + 1);
    clock->forced.items[thread] = ++clock->happened.items[thread];
}

static void join_times(struct clock_times *into, const struct clock_times *from) {
    extend(into, from->count);
    scan_raise(into->items, from->items, from->count);
}

void vector_clock_join(struct vector_clock *into, const struct vector_clock *from,
                       enum clock_edge edge) {
    join_times(&into->happened, &from->happened);
    if (edge == EDGE_FORCED)
        join_times(&into->forced, &from->forced);
    extend_weak(into, from->weak_count);
    for (unsigned i = 0; i < from->weak_count; i++)
        if (from->weak[i].time > into->weak[i].time)
            into->weak[i] = from->weak[i];
}

void vector_clock_join_blaming(struct vector_clock *into, const struct vector_clock *from,
                               uint32_t position, uint32_t thread) {
    for (unsigned i = 0; i < from->happened.count || i < from->weak_count; i++) {
        struct clock_entry theirs = vector_clock_get(from, i);
        if (theirs.weak <= vector_clock_get(into, i).weak)
            continue;
        extend_weak(into, i + 1);
        // The first link that is at fault keeps the blame.
        into->weak[i] = theirs.happened == theirs.weak
                            ? (struct weak_link){theirs.weak, position, thread}
                            : from->weak[i];
    }
}

static void clear(void *items, size_t item_size, unsigned *count) {
    if (*count)
        memset(items, 0, *count * item_size);
    *count = 0;
}

void vector_clock_clear(struct vector_clock *clock) {
    clear(clock->forced.items, sizeof(uint32_t), &clock->forced.count);
    clear(clock->happened.items, sizeof(uint32_t), &clock->happened.count);
    clear(clock->weak, sizeof *clock->weak, &clock->weak_count);
}

void vector_clock_free(struct vector_clock *clock) {
    arena_recycle(clock->forced.items, clock->forced.capacity * sizeof(uint32_t));
    arena_recycle(clock->happened.items, clock->happened.capacity * sizeof(uint32_t));
    arena_recycle(clock->weak, clock->weak_capacity * sizeof *clock->weak);
    *clock = (struct vector_clock){0};
}
