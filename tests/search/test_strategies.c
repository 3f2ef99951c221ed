// Each strategy gives a real program an order that `random` does not, in as many runs. The bounds
// are wide, so that they hold when the random numbers change.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "fuzzer/search/search.h"

#define TEST(name) static void name(G_GNUC_UNUSED void **state)

enum { MOST_BY_CHANCE = 1 };

// How many of the runs had the shape of this name (programs/shapes.c).
static unsigned count_hits(const char *strategy, char *shape, unsigned runs) {
    static struct plan plan;
    struct target *target = target_new((char *[]){PROGRAMS "/shapes", shape, NULL});
    struct executor *executor = executor_new(target, &(struct run_limits){.timeout_s = 120}, NULL);
    target_free(target);
    assert_non_null(executor);
    executor_allow_shortcuts(executor, SHORTCUT_IN_PLACE | SHORTCUT_AT_ONCE);
    struct search *search = search_new(&(struct search_options){
        .seed = 1, .strategy = strategy, .max_stall_ns = PLAN_DEFAULT_MAX_STALL_NS});
    unsigned hits = 0;
    for (unsigned i = 0; i < runs; i++) {
        g_autoptr(GBytes) input = search_next(search, NULL, &plan);
        struct run_request request = {.plan = &plan, .input = input};
        struct run run;
        assert_true(executor_run(executor, &request, &run, NULL));
        assert_int_equal(run.outcome, RUN_EXITED);
        search_observe(search, &request, &run);
        hits += run.status == 1;
    }
    search_free(search);
    executor_free(executor);
    return hits;
}

static void assert_beats_random(const char *strategy, char *shape, unsigned runs, unsigned least) {
    assert_in_range(count_hits(strategy, shape, runs), least, runs);
    assert_in_range(count_hits("random", shape, runs), 0, MOST_BY_CHANCE);
}

TEST(pct_lets_a_thread_run_far_and_then_lowers_it) { assert_beats_random("pct", "late", 500, 8); }

TEST(pos_lets_one_operation_wait_out_many) { assert_beats_random("pos", "starved", 2500, 3); }

TEST(surw_cuts_in_late_as_often_as_early) { assert_beats_random("surw", "late", 200, 20); }

TEST(period_cuts_in_at_every_step) { assert_beats_random("period", "late", 800, 100); }

TEST(sites_moves_twins_as_one) { assert_beats_random("sites", "together", 100, 10); }

TEST(conzzer_makes_two_calls_meet) { assert_beats_random("conzzer", "window", 100, 5); }

TEST(rff_makes_a_read_see_a_write) { assert_beats_random("rff", "window", 100, 5); }

TEST(reverse_aims_at_a_new_order) { assert_beats_random("reverse", "window", 100, 5); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pct_lets_a_thread_run_far_and_then_lowers_it),
        cmocka_unit_test(pos_lets_one_operation_wait_out_many),
        cmocka_unit_test(surw_cuts_in_late_as_often_as_early),
        cmocka_unit_test(period_cuts_in_at_every_step),
        cmocka_unit_test(sites_moves_twins_as_one),
        cmocka_unit_test(conzzer_makes_two_calls_meet),
        cmocka_unit_test(rff_makes_a_read_see_a_write),
        cmocka_unit_test(reverse_aims_at_a_new_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
