// runtime/observers/races/clock_times.h against plain arrays, over thread numbers both close and
// far apart.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "common/format/rng.h"
#include "runtime/base/run.h"
#include "runtime/memory/arena.h"
#include "runtime/observers/races/vector_clock.h"

enum { THREADS = 24, CLOCKS = THREADS + 8, LABELLED_CLOCKS = 8, ROUNDS = 100000 };

struct twin {
    struct clock_times times;
    struct clock_branch expected[THREADS];
};

struct this_run this_run;

static struct rng rng = {1};
static uint32_t numbers[THREADS], own_times[THREADS];
static struct twin plain[CLOCKS], labelled[LABELLED_CLOCKS]; // The first ones are the threads'.
static size_t node_count;

void *arena_keep(size_t size) {
    node_count++;
    return calloc(1, size);
}

static void tick(unsigned task) {
    plain[task].expected[task].time = ++own_times[task];
    clock_times_advance(&plain[task].times, numbers[task], own_times[task]);
}

static void join(struct twin *into, const struct twin *from, uint64_t label) {
    if (label)
        clock_times_join_labelled(&into->times, &from->times, label);
    else
        clock_times_join(&into->times, &from->times);
    for (unsigned i = 0; i < THREADS; i++) {
        struct clock_branch theirs = from->expected[i];
        theirs.label = theirs.label ? theirs.label : label;
        if (theirs.time > into->expected[i].time)
            into->expected[i] = theirs;
    }
}

static void clear(struct twin *twin) {
    clock_times_clear(&twin->times);
    *twin = (struct twin){0};
}

static void change_one(uint64_t round) {
    struct twin *some_plain = &plain[rng_below(&rng, CLOCKS)];
    struct twin *some_labelled = &labelled[rng_below(&rng, LABELLED_CLOCKS)];
    if (rng_one_in(&rng, 32))
        clear(rng_one_in(&rng, 2) ? some_plain : some_labelled);
    else if (rng_one_in(&rng, 3))
        tick(rng_below(&rng, THREADS));
    else if (rng_one_in(&rng, 2))
        join(some_plain, &plain[rng_below(&rng, CLOCKS)], 0);
    else if (rng_one_in(&rng, 2))
        join(some_labelled, some_plain, round);
    else
        join(some_labelled, &labelled[rng_below(&rng, LABELLED_CLOCKS)], round);
}

static void compare(const struct twin *twins, unsigned count) {
    for (const struct twin *twin = twins; twin < twins + count; twin++) {
        for (unsigned i = 0; i < THREADS; i++) {
            struct clock_branch found = clock_find(&twin->times, numbers[i]);
            assert_int_equal(found.time, twin->expected[i].time);
            if (found.time)
                assert_int_equal(found.label, twin->expected[i].label);
        }
    }
}

static void clocks_agree_with_arrays_and_reuse_their_nodes(__attribute__((unused)) void **state) {
    for (unsigned i = 1; i < THREADS; i++)
        numbers[i] = numbers[i - 1] + 1 + rng_below(&rng, 1U << i / 2);
    for (uint64_t round = 1; round <= ROUNDS; round++) {
        change_one(round);
        if (round % 8 == 0) {
            compare(plain, CLOCKS);
            compare(labelled, LABELLED_CLOCKS);
        }
    }
    assert_in_range(node_count, 1, (CLOCKS + LABELLED_CLOCKS) * THREADS);
}

static void the_last_time_is_kept_and_counted(__attribute__((unused)) void **state) {
    this_run.channel = calloc(1, sizeof *this_run.channel);
    struct vector_clock clock = {0};
    clock_times_advance(&clock.happened, 1, UINT32_MAX - 1);
    for (unsigned ticks_past = 0; ticks_past < 2; ticks_past++) {
        vector_clock_tick(&clock, 1);
        assert_int_equal(vector_clock_own_time(&clock, 1), UINT32_MAX);
        assert_int_equal(this_run.channel->state.limits[LIMIT_HISTORY], ticks_past);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clocks_agree_with_arrays_and_reuse_their_nodes),
        cmocka_unit_test(the_last_time_is_kept_and_counted)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
