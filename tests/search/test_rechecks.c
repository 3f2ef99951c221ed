// How many runs are check runs, where each run covers a new pair.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "common/format/trace_builder.h"
#include "fuzzer/search/search.h"

enum { RUNS = 1000, STEPS = 100000, FEW_ACCESSES = 100000, MANY_ACCESSES = 10000000 };

static unsigned count_checks(uint64_t accesses, bool has_new_edges) {
    static struct plan plan;
    g_autofree uint8_t *bitmap = g_malloc0(BITMAP_SIZE);
    struct search *search = search_new(&(struct search_options){.seed = 1, .workers = 1});
    unsigned checks = 0;
    for (uint64_t run = 1; run <= RUNS; run++) {
        g_autoptr(GBytes) input = search_next(search, NULL, &plan);
        bool is_check = plan.flags & PLAN_CHECK;
        checks += is_check;
        bitmap[BITMAP_EDGES_START + run] = has_new_edges;
        g_autoptr(GByteArray) trace = g_byte_array_new();
        trace_append(trace, TRACE_PAIR, &(struct trace_pair){run, run}, sizeof(struct trace_pair));
        trace_append(trace, TRACE_END, &(struct trace_end){.accesses = is_check ? accesses : 0},
                     sizeof(struct trace_end));
        search_observe(
            search, &(struct run_request){.plan = &plan, .input = input},
            &(struct run){
                .trace = trace->data, .trace_size = trace->len, .bitmap = bitmap, .steps = STEPS});
    }
    search_free(search);
    return checks;
}

static void cheap_checks_stay_frequent(G_GNUC_UNUSED void **state) {
    assert_in_range(count_checks(FEW_ACCESSES, false), RUNS / 5, RUNS / 3);
}

static void costly_checks_that_show_nothing_grow_rare(G_GNUC_UNUSED void **state) {
    assert_in_range(count_checks(MANY_ACCESSES, false), RUNS / 40, RUNS / 16);
}

static void new_code_is_checked_at_any_cost(G_GNUC_UNUSED void **state) {
    assert_in_range(count_checks(MANY_ACCESSES, true), RUNS / 5, RUNS / 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(cheap_checks_stay_frequent),
                                       cmocka_unit_test(costly_checks_that_show_nothing_grow_rare),
                                       cmocka_unit_test(new_code_is_checked_at_any_cost)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
