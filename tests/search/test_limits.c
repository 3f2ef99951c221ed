// Each bound on what the search remembers is counted when it is passed, and not before.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "common/format/limit.h"
#include "common/format/trace_builder.h"
#include "fuzzer/search/search.h"

#define TEST(name) static void name(G_GNUC_UNUSED void **state)
#define APPEND(trace, type, body, ...)                                                             \
    trace_append(trace, type, &(struct body){__VA_ARGS__}, sizeof(struct body))

enum { LONG_RUN_STEPS = 100000, OBJECT = 0x1000 };

typedef void record_maker(GByteArray *trace, uint64_t number);

static struct plan plan;
static uint8_t bitmap[BITMAP_SIZE];

static struct search *new_search(const char *strategy) {
    memset(bitmap, 0, sizeof bitmap);
    return search_new(&(struct search_options){
        .seed = 1, .strategy = strategy, .kinds = 1U << BUG_RACE, .faults = true, .workers = 1});
}

// One run of a large program, whose trace has the records numbered from 1 to `count`.
static void run(struct search *search, record_maker *make, uint64_t count) {
    g_bytes_unref(search_next(search, NULL, &plan));
    g_autoptr(GByteArray) trace = g_byte_array_new();
    for (uint64_t number = 1; number <= count; number++)
        make(trace, number);
    search_observe(search, &(struct run_request){.plan = &plan},
                   &(struct run){.trace = trace->data,
                                 .trace_size = trace->len,
                                 .bitmap = bitmap,
                                 .steps = LONG_RUN_STEPS});
}

static uint64_t collect(enum limit limit) {
    uint64_t counts[LIMIT_COUNT] = {0};
    limits_collect(counts);
    return counts[limit];
}

static void assert_limit(enum limit limit, const char *strategy, record_maker *make,
                         uint64_t most) {
    for (uint64_t count = most; count <= most + 1; count++) {
        struct search *search = new_search(strategy);
        collect(limit);
        run(search, make, count);
        assert_int_equal(collect(limit) > 0, count > most);
        search_free(search);
    }
}

static void make_ordered_candidate(GByteArray *trace, uint64_t number) {
    APPEND(trace, TRACE_CANDIDATE, trace_candidate, .id = number, .order = ORDER_SYNC);
}

static void make_likely_candidate(GByteArray *trace, uint64_t number) {
    APPEND(trace, TRACE_CANDIDATE, trace_candidate, .id = ~number, .order = ORDER_NONE);
}

static void make_write(GByteArray *trace, uint64_t number) {
    APPEND(trace, TRACE_EVENT, trace_event, .thread = 1 + number % 2, .site = number,
           .object = OBJECT, .operation = OP_WRITE);
}

static void make_action(GByteArray *trace, uint64_t number) {
    APPEND(trace, TRACE_EVENT, trace_event, .thread = 1, .site = number, .operation = OP_UNLOCK);
}

static void make_fault_point(GByteArray *trace, uint64_t number) {
    APPEND(trace, TRACE_FAULT_POINT, trace_fault_point, .point = number);
}

static void make_late_fault_point(GByteArray *trace, uint64_t number) {
    APPEND(trace, TRACE_FAULT_POINT, trace_fault_point, .point = number, .visit = 8);
}

TEST(ordered_candidates_are_bounded) {
    assert_limit(LIMIT_CANDIDATES, "random", make_ordered_candidate, 1 << 16);
}

TEST(likely_candidates_are_taken_past_that_bound) {
    struct search *search = new_search("random");
    run(search, make_ordered_candidate, 1 << 16);
    run(search, make_likely_candidate, 3);
    search_conclude(search);
    assert_int_equal(collect(LIMIT_UNTRIED), 3);
    search_free(search);
}

TEST(operations_on_one_object_are_bounded) { assert_limit(LIMIT_LEADS, "reverse", make_write, 48); }

TEST(known_actions_are_bounded) {
    assert_limit(LIMIT_SEARCH_TABLES, "random", make_action, 1 << 20);
}

TEST(fault_points_are_bounded) { assert_limit(LIMIT_FAULTS, "random", make_fault_point, 1 << 16); }

TEST(calls_that_have_not_failed_at_the_end_are_counted) {
    struct search *search = new_search("random");
    run(search, make_fault_point, 5);
    collect(LIMIT_FAULTS);
    search_conclude(search);
    assert_int_equal(collect(LIMIT_FAULTS), 5);
    for (unsigned i = 0; i < 50; i++)
        run(search, make_fault_point, 5);
    search_conclude(search);
    assert_int_equal(collect(LIMIT_FAULTS), 0);
    search_free(search);
}

TEST(calls_that_a_run_does_not_list_fail_too) {
    struct search *search = new_search("random");
    unsigned visits = 0;
    for (unsigned i = 0; i < 200; i++) {
        run(search, make_late_fault_point, 1);
        for (uint32_t j = 0; j < plan.fault_count; j++)
            visits |= 1U << plan.faults[j].visit;
    }
    assert_int_equal(visits, 0xff00);
    search_free(search);
}

TEST(runs_that_await_a_check_are_bounded) {
    struct search *search = new_search("random");
    collect(LIMIT_RECHECKS);
    for (unsigned i = 1; i <= 128; i++) {
        bitmap[BITMAP_EDGES_START + i] = 1;
        run(search, NULL, 0);
        if (i == 32)
            assert_int_equal(collect(LIMIT_RECHECKS), 0);
    }
    assert_true(collect(LIMIT_RECHECKS) > 0);
    search_free(search);
}

TEST(runs_that_await_a_check_at_the_end_are_counted) {
    struct search *search = new_search("random");
    do
        run(search, NULL, 0);
    while (plan.flags & PLAN_CHECK);
    collect(LIMIT_RECHECKS);
    search_conclude(search);
    assert_int_equal(collect(LIMIT_RECHECKS), 0);
    bitmap[BITMAP_EDGES_START] = 1;
    run(search, NULL, 0);
    assert_false(plan.flags & PLAN_CHECK);
    search_conclude(search);
    assert_int_equal(collect(LIMIT_RECHECKS), 1);
    search_free(search);
}

static void make_edge(G_GNUC_UNUSED GByteArray *trace, uint64_t number) {
    bitmap[BITMAP_EDGES_START + number] = 1;
}

TEST(a_crowded_bitmap_is_counted) { assert_limit(LIMIT_EDGES, "random", make_edge, 12288); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ordered_candidates_are_bounded),
        cmocka_unit_test(likely_candidates_are_taken_past_that_bound),
        cmocka_unit_test(operations_on_one_object_are_bounded),
        cmocka_unit_test(known_actions_are_bounded),
        cmocka_unit_test(fault_points_are_bounded),
        cmocka_unit_test(calls_that_have_not_failed_at_the_end_are_counted),
        cmocka_unit_test(calls_that_a_run_does_not_list_fail_too),
        cmocka_unit_test(runs_that_await_a_check_are_bounded),
        cmocka_unit_test(runs_that_await_a_check_at_the_end_are_counted),
        cmocka_unit_test(a_crowded_bitmap_is_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
