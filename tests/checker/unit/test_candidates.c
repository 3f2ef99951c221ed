#include "checker/candidates/candidates.h"

#include "common/format/plan_codec.h"
#include "testing.h"

enum { ORDERED = 400, STUBBORN_SITE = 5000, LONG_RUN_STEPS = 100000 };

static void add(struct candidates *candidates, const struct run_request *request, uint64_t site,
                enum candidate_order order) {
    struct trace_candidate seen = {
        .first.site = site, .second.site = site + 1, .id = site, .order = order};
    assert_true(candidates_add(candidates, &seen, request));
}

// One candidate that nothing orders, among many that synchronisation does.
static struct candidates *of_a_large_program(void) {
    static struct plan plan;
    struct run_request request = {.plan = &plan};
    struct candidates *candidates = candidates_new();
    candidates_observe(candidates, &request, &(struct run){.steps = LONG_RUN_STEPS});
    for (uint64_t i = 1; i <= ORDERED; i++)
        add(candidates, &request, 2 * i, ORDER_SYNC);
    add(candidates, &request, STUBBORN_SITE, ORDER_NONE);
    return candidates;
}

static unsigned count_close_sweeps(struct candidates *candidates, unsigned attempts) {
    static struct plan plan;
    struct rng rng = {1};
    unsigned count = 0;
    while (attempts--) {
        g_autoptr(GBytes) input = NULL;
        assert_true(candidates_next(candidates, &rng, &plan, &input));
        bool is_close = plan.breakpoint_count > 1;
        for (uint32_t i = 0; i < plan.breakpoint_count; i++)
            is_close &= plan.breakpoints[i].first.site >= STUBBORN_SITE;
        count += is_close;
    }
    return count;
}

static void an_unordered_candidate_gets_sweeps_of_its_own_for_a_while(void **state) {
    (void)state;
    struct candidates *candidates = of_a_large_program();
    assert_in_range(count_close_sweeps(candidates, 48), 8, 12);
    count_close_sweeps(candidates, 100);
    assert_int_equal(count_close_sweeps(candidates, 100), 0);
    candidates_free(candidates);
}

static void a_prediction_is_counted_but_has_no_lines_to_list(void **state) {
    (void)state;
    struct candidates *candidates = of_a_large_program();
    json_t *listed = json_array();
    candidates_list(candidates, ORDERED, listed);
    assert_int_equal(candidates_unproven(candidates), ORDERED + 1);
    assert_int_equal(json_array_size(listed), 0);
    json_decref(listed);
    candidates_free(candidates);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unordered_candidate_gets_sweeps_of_its_own_for_a_while),
        cmocka_unit_test(a_prediction_is_counted_but_has_no_lines_to_list)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
