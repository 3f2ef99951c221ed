// How a campaign shares out tests, slices and time.
#include "testing.h"

#include "fuzzer/campaign/campaign.h"
#include "fuzzer/output/summary.h"
#include "fuzzer/worker/run_timeout.h"
#include "fuzzer/worker/test_queue.h"

TEST(every_test_and_every_share_of_its_seeds_has_exactly_one_taker) {
    for (unsigned takers = 1; takers <= 9; takers++)
        for (unsigned tests = 1; tests <= 9; tests++) {
            unsigned busy = 0;
            for (unsigned test = 0; test < tests; test++) {
                unsigned holders = 0;
                struct share seeds = {0};
                for (unsigned taker = 0; taker < takers; taker++)
                    if (share_of_test((struct share){taker, takers}, test, tests, &seeds)) {
                        assert_int_equal(seeds.index, holders++);
                        busy |= 1U << taker;
                    }
                assert_true(holders > 0);
                assert_int_equal(seeds.count, holders);
            }
            assert_int_equal(busy, (1U << takers) - 1);
        }
}

TEST(slices_go_to_the_test_that_gains_and_none_starves) {
    g_autoptr(GArray) queue = g_array_new(false, true, sizeof(struct queued_test));
    g_array_set_size(queue, 3);
    unsigned slices[3] = {0};
    for (unsigned slice = 0; slice < 1100; slice++) {
        unsigned chosen = test_queue_choose(queue);
        if (slice < 3)
            assert_int_equal(chosen, slice);
        slices[chosen]++;
        test_queue_charge(&g_array_index(queue, struct queued_test, chosen), 1, chosen == 1);
    }
    assert_int_equal(slices[0], 100);
    assert_int_equal(slices[1], 900);
    assert_int_equal(slices[2], 100);
}

static const struct plan explore, check = {.flags = PLAN_CHECK};

static void observe(struct run_timeout *timeout, const struct plan *plan, enum run_outcome outcome,
                    double seconds) {
    struct run run = {.outcome = outcome, .wall_ns = (uint64_t)(seconds * 1e9)};
    run_timeout_observe(timeout, plan, &run);
}

TEST(the_timeout_follows_the_slowest_finished_run) {
    struct run_timeout timeout = run_timeout_new(0, false);
    assert_int_equal(run_timeout_for(&timeout, &explore), 60);
    observe(&timeout, &explore, RUN_EXITED, 0.001);
    assert_int_equal(run_timeout_for(&timeout, &explore), 5);
    assert_int_equal(run_timeout_for(&timeout, &check), 60); // None has been measured.
    observe(&timeout, &check, RUN_EXITED, 2);
    observe(&timeout, &check, RUN_TIMED_OUT, 20);
    assert_int_equal(run_timeout_for(&timeout, &check), 20);
    assert_false(run_timeout_is_hopeless(&timeout));
}

TEST(the_timeout_grows_until_a_run_finishes_unless_it_was_given) {
    struct run_timeout adaptive = run_timeout_new(0, true), given = run_timeout_new(2, true);
    for (int limit = 10; limit <= 90; limit *= 3) {
        assert_false(run_timeout_is_hopeless(&adaptive));
        assert_int_equal(run_timeout_for(&adaptive, &explore), limit);
        assert_int_equal(run_timeout_for(&given, &explore), 2);
        observe(&adaptive, &explore, RUN_TIMED_OUT, limit);
        observe(&given, &explore, RUN_TIMED_OUT, 2);
    }
    assert_true(run_timeout_is_hopeless(&adaptive));
}

TEST(the_coverage_curve_of_a_day_is_short_and_even) {
    struct summary summary;
    summary_init(&summary);
    for (int second = 1; second <= 86400; second++) {
        summary.seconds = second;
        summary_sample(&summary);
    }
    assert_in_range(json_array_size(summary.coverage), 128, 255);
    double before = 0;
    size_t i;
    json_t *point;
    json_array_foreach(summary.coverage, i, point) {
        double seconds = json_number_value(json_array_get(point, 0));
        assert_in_range(seconds - before, 1, 86400 / 100);
        before = seconds;
    }
    summary_clear(&summary);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_test_and_every_share_of_its_seeds_has_exactly_one_taker),
        cmocka_unit_test(slices_go_to_the_test_that_gains_and_none_starves),
        cmocka_unit_test(the_timeout_follows_the_slowest_finished_run),
        cmocka_unit_test(the_timeout_grows_until_a_run_finishes_unless_it_was_given),
        cmocka_unit_test(the_coverage_curve_of_a_day_is_short_and_even),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
