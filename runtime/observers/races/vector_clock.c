#include "runtime/observers/races/vector_clock.h"

#include "runtime/base/compiler.h"
#include "runtime/log/limit.h"

void vector_clock_tick(struct vector_clock *clock, uint32_t task) {
    uint32_t time = vector_clock_own_time(clock, task) + 1;
    if (UNLIKELY(!time)) { // The clock stops, so later accesses pass for ordered.
        limit_reached_in_run(LIMIT_HISTORY);
        return;
    }
    clock_times_advance(&clock->happened, task, time);
    clock_times_advance(&clock->forced, task, time);
}

// Most of what a thread learns weakly is what it has told others itself.
static void join_weakly(struct vector_clock *into, struct clock_times from, uint64_t blame) {
    if (from.task == into->happened.task && from.time <= into->happened.time)
        from.time = 0;
    if (!clock_times_are_empty(&from))
        clock_times_join_labelled(&into->weak, &from, blame);
}

void vector_clock_join(struct vector_clock *into, const struct vector_clock *from,
                       enum clock_edge edge) {
    clock_times_join(&into->happened, &from->happened);
    if (edge == EDGE_FORCED)
        clock_times_join(&into->forced, &from->forced);
    if (!clock_times_are_empty(&from->weak))
        join_weakly(into, from->weak, 0);
}

// The first link that is at fault keeps the blame.
void vector_clock_join_blaming(struct vector_clock *into, const struct vector_clock *from,
                               uint32_t position, uint32_t task) {
    join_weakly(into, from->happened, (task + 1ULL) << 32 | position);
    join_weakly(into, from->weak, 0);
}

void vector_clock_clear(struct vector_clock *clock) {
    clock_times_clear(&clock->forced);
    clock_times_clear(&clock->happened);
    clock_times_clear(&clock->weak);
}
