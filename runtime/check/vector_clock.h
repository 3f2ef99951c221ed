// runtime/check/vector_clock.h: what one thread knows of the others, under three relations.
//
// Invariant: in every entry, forced <= happened <= weak.
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct clock_entry {
    uint32_t forced;   // Ordered in every schedule: by creation, joins, barriers and once.
    uint32_t happened; // Ordered by C11's happens-before.
    uint32_t weak;     // Ordered if every atomic operation acquired and released.
    uint32_t culprit;  // While weak > happened: the position of an operation that is too weak.
    uint32_t culprit_thread;
};

// Indexed by thread number; times past `count` are zero.
struct clock_times {
    uint32_t *items;
    unsigned count, capacity;
};

// What weak atomic operations add. It counts only while `time` is past `happened`.
struct weak_link {
    uint32_t time, culprit, culprit_thread;
};

// The relations are kept apart, because a lock moves only `happened`.
struct vector_clock {
    struct clock_times forced, happened;
    struct weak_link *weak;
    unsigned weak_count, weak_capacity;
};

enum clock_edge { EDGE_HAPPENS, EDGE_FORCED };

static inline uint32_t clock_time(const struct clock_times *times, uint32_t thread) {
    return thread < times->count ? times->items[thread] : 0;
}

static inline struct clock_entry vector_clock_get(const struct vector_clock *clock,
                                                  uint32_t thread) {
    uint32_t happened = clock_time(&clock->happened, thread);
    struct weak_link link =
        thread < clock->weak_count ? clock->weak[thread] : (struct weak_link){0};
    return (struct clock_entry){.forced = clock_time(&clock->forced, thread),
                                .happened = happened,
                                .weak = link.time > happened ? link.time : happened,
                                .culprit = link.culprit,
                                .culprit_thread = link.culprit_thread};
}

static inline bool vector_clock_is_empty(const struct vector_clock *clock) {
    return !clock->happened.count && !clock->weak_count;
}

// Starts a new epoch of `thread` in its own clock.
void vector_clock_tick(struct vector_clock *clock, uint32_t thread);

// Adds what `from` knows to `into`, for the relations that `edge` belongs to.
void vector_clock_join(struct vector_clock *into, const struct vector_clock *from,
                       enum clock_edge edge);

// Adds to `weak` alone, and blames what that brings on the operation at `position` by `thread`.
void vector_clock_join_blaming(struct vector_clock *into, const struct vector_clock *from,
                               uint32_t position, uint32_t thread);

void vector_clock_clear(struct vector_clock *clock);

// Gives back the clock's memory, and leaves it empty.
void vector_clock_free(struct vector_clock *clock);
