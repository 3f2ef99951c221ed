// runtime/observers/races/vector_clock.h: what one thread knows of the others, under three
// relations.
//
// Invariant: in every entry, forced <= happened <= weak.
#pragma once

#include "runtime/observers/races/clock_times.h"

struct clock_entry {
    uint32_t forced;   // Ordered in every schedule: by creation, joins, barriers and once.
    uint32_t happened; // Ordered by C11's happens-before.
    uint32_t weak;     // Ordered if every atomic operation acquired and released.
    uint32_t culprit;  // While weak > happened: the position of an operation that is too weak.
    uint32_t culprit_thread;
};

// The relations are kept apart, because a lock moves only `happened`.
struct vector_clock {
    struct clock_times forced, happened;
    struct clock_times weak; // Labelled with culprits. A time counts while it is past `happened`.
};

enum clock_edge { EDGE_HAPPENS, EDGE_FORCED };

static inline struct clock_entry vector_clock_get(const struct vector_clock *clock, uint32_t task) {
    uint32_t happened = clock_time(&clock->happened, task);
    struct clock_branch weak = clock_find(&clock->weak, task);
    return (struct clock_entry){.forced = clock_time(&clock->forced, task),
                                .happened = happened,
                                .weak = weak.time > happened ? (uint32_t)weak.time : happened,
                                .culprit = (uint32_t)weak.label,
                                .culprit_thread = (uint32_t)(weak.label >> 32) - 1};
}

// The epoch of `thread` in its own clock.
static inline uint32_t vector_clock_own_time(const struct vector_clock *clock, uint32_t task) {
    return clock->happened.task == task ? clock->happened.time : clock_time(&clock->happened, task);
}

static inline bool vector_clock_is_empty(const struct vector_clock *clock) {
    return clock_times_are_empty(&clock->happened) && clock_times_are_empty(&clock->weak);
}

// Starts a new epoch of `thread` in its own clock.
void vector_clock_tick(struct vector_clock *clock, uint32_t task);

// Adds what `from` knows to `into`, for the relations that `edge` belongs to.
void vector_clock_join(struct vector_clock *into, const struct vector_clock *from,
                       enum clock_edge edge);

// Adds to `weak` alone, and blames what that brings on the operation at `position` by `thread`.
void vector_clock_join_blaming(struct vector_clock *into, const struct vector_clock *from,
                               uint32_t position, uint32_t task);

// Also gives back the clock's memory.
void vector_clock_clear(struct vector_clock *clock);
