// A run is a function of the binary and the plan: the same in light and full bodies, and in replay.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "common/execution/executor.h"
#include "common/format/plan_codec.h"
#include "common/format/trace_reader.h"

enum { SEEDS = 6 };

struct record {
    uint64_t schedule_hash;
    GArray *decisions, *choices;
    GBytes *output; // Has heap addresses and clock readings.
    uint64_t racy_site, first_lock_site, lock_site, unlock_site;
    uint32_t decisions_used;
};

static struct executor *start(const char *program) {
    struct target *target = target_new((char *[]){(char *)program, NULL});
    struct executor *executor = executor_new(target, &(struct run_limits){.timeout_s = 120}, NULL);
    target_free(target);
    assert_non_null(executor);
    return executor;
}

static struct record record_request(struct executor *executor, struct run_request request) {
    struct run run;
    assert_true(executor_run(executor, &request, &run, NULL));
    assert_int_equal(run.result, RESULT_PASSED);
    assert_false(run.is_loose);
    struct record record = {.schedule_hash = run.schedule_hash,
                            .decisions = g_array_new(false, false, sizeof(struct decision)),
                            .choices = g_array_new(false, false, sizeof(struct choice)),
                            .output = executor_output(executor),
                            .decisions_used = run.decisions_used};
    struct trace_record each;
    for (struct trace_reader reader = trace_read(run.trace, run.trace_size);
         trace_next(&reader, &each);) {
        if (each.type == TRACE_DECISION)
            g_array_append_vals(record.decisions, each.body, 1);
        if (each.type == TRACE_CHOICE)
            g_array_append_vals(record.choices, each.body, 1);
        const struct trace_event *event = each.body;
        if (each.type == TRACE_EVENT && event->operation == OP_LOCK)
            record.lock_site = event->site; // The last to lock and unlock is a worker.
        if (!record.first_lock_site)
            record.first_lock_site = record.lock_site;
        if (each.type == TRACE_EVENT && event->operation == OP_UNLOCK)
            record.unlock_site = event->site;
        if (each.type == TRACE_CANDIDATE)
            record.racy_site = ((const struct trace_candidate *)each.body)->first.site;
    }
    return record;
}

static struct record record_run(struct executor *executor, const struct plan *plan,
                                GArray *decisions) {
    return record_request(executor, (struct run_request){.plan = plan, .decisions = decisions});
}

static void record_clear(struct record *record) {
    g_array_unref(record->choices);
    g_array_unref(record->decisions);
    g_bytes_unref(record->output);
}

static uint64_t find_racy_site(struct executor *executor) {
    struct plan plan;
    plan_init(&plan, 1);
    plan.policy = POLICY_RANDOM;
    plan.flags = PLAN_CHECK;
    struct record record = record_run(executor, &plan, NULL);
    record_clear(&record);
    assert_true(record.racy_site);
    return record.racy_site;
}

static void make_plan(struct plan *plan, unsigned policy, unsigned seed, uint64_t racy_site) {
    static const uint32_t flags[] = {0, PLAN_PROMOTE_ALL, PLAN_EARLY_TIMERS | PLAN_SPURIOUS_WAKES,
                                     PLAN_PREEMPT_RELEASE};
    plan_init(plan, 1000ULL * policy + seed);
    plan->policy = policy;
    plan->flags = flags[seed % G_N_ELEMENTS(flags)];
    plan->depth = 1 + seed % 3;
    plan->length = 100;
    if (seed % 2)
        plan_promote(plan, racy_site);
    if (seed % 3 == 0)
        plan_add_breakpoint(plan,
                            &(struct plan_breakpoint){.first.site = racy_site, .patience = 3});
}

static void every_plan_repeats(G_GNUC_UNUSED void **state) {
    struct executor *executor = start(PROGRAMS "/busy");
    uint64_t racy_site = find_racy_site(executor);
    g_autoptr(GHashTable) schedules = g_hash_table_new(NULL, NULL);
    for (unsigned both = 0; both < POLICY_REPLAY * SEEDS; both++) {
        struct plan plan;
        make_plan(&plan, both / SEEDS, both % SEEDS, racy_site);
        struct record light = record_run(executor, &plan, NULL);
        plan.flags |= PLAN_CHECK | (both % 2 ? PLAN_TRACK_CALLS : 0);
        struct record full = record_run(executor, &plan, NULL);
        plan.policy = POLICY_REPLAY;
        struct record replay = record_run(executor, &plan, light.decisions);

        assert_int_equal(light.decisions->len, full.decisions->len);
        assert_memory_equal(light.decisions->data, full.decisions->data,
                            light.decisions->len * sizeof(struct decision));
        assert_int_equal(light.schedule_hash, full.schedule_hash);
        assert_int_equal(light.schedule_hash, replay.schedule_hash);
        assert_true(g_bytes_equal(light.output, full.output));
        assert_true(g_bytes_equal(light.output, replay.output));
        g_hash_table_add(schedules, GSIZE_TO_POINTER(light.schedule_hash));
        record_clear(&light);
        record_clear(&full);
        record_clear(&replay);
    }
    assert_true(g_hash_table_size(schedules) > POLICY_REPLAY * SEEDS * 3 / 4);
    executor_free(executor);
}

static bool repeats(struct executor *executor, struct run_request request,
                    const struct record *first) {
    struct record again = record_request(executor, request);
    bool is_same =
        again.schedule_hash == first->schedule_hash && g_bytes_equal(again.output, first->output);
    record_clear(&again);
    return is_same;
}

static void a_replay_needs_its_choices_or_its_seed(G_GNUC_UNUSED void **state) {
    enum { TRIES = 16 };
    struct executor *executor = start(PROGRAMS "/waiters");
    unsigned strayed = 0;
    for (unsigned seed = 0; seed < TRIES; seed++) {
        struct plan plan;
        plan_init(&plan, seed);
        struct record first = record_run(executor, &plan, NULL);
        assert_int_equal(first.choices->len, 1 + 3 + 3); // The last waiter of each is no choice.
        plan.policy = POLICY_REPLAY;
        struct run_request request = {.plan = &plan, .decisions = first.decisions};
        assert_true(repeats(executor, request, &first));
        plan.seed += TRIES;
        strayed += !repeats(executor, request, &first);
        request.choices = first.choices;
        assert_true(repeats(executor, request, &first));
        record_clear(&first);
    }
    assert_true(strayed > TRIES / 2);
    executor_free(executor);
}

static void the_seed_says_which_hold_ends_first(G_GNUC_UNUSED void **state) {
    struct executor *executor = start(PROGRAMS "/waiters");
    struct plan plan;
    plan_init(&plan, 1);
    struct record plain = record_run(executor, &plan, NULL);
    plan_add_breakpoint(
        &plan, &(struct plan_breakpoint){.first.site = plain.first_lock_site, .patience = 8});
    unsigned ranks = 0; // By their arrival, of the threads that were let go first.
    for (plan.seed = 0; plan.seed < 32; plan.seed++) {
        struct record held = record_run(executor, &plan, NULL);
        const char *order = g_bytes_get_data(held.output, NULL);
        ranks |= 1U << ((const char *)memchr(order, order[4], 5) - order);
        record_clear(&held);
    }
    assert_int_equal(ranks, 0xf);
    record_clear(&plain);
    executor_free(executor);
}

// A replay has no holds, so a thread that was held before a lock waits there in another state.
static void a_replay_follows_every_decision_around_a_held_lock(G_GNUC_UNUSED void **state) {
    struct executor *executor = start(PROGRAMS "/busy");
    for (unsigned seed = 0; seed < 4 * SEEDS; seed++) {
        struct plan plan;
        make_plan(&plan, POLICY_POS, seed, 0);
        plan.flags = PLAN_PROMOTE_ALL;
        struct record first = record_run(executor, &plan, NULL);
        plan.breakpoint_count = 0;
        plan_add_breakpoint(
            &plan, &(struct plan_breakpoint){.first.site = first.lock_site, .patience = 8});
        plan_add_breakpoint(
            &plan, &(struct plan_breakpoint){.first.site = first.unlock_site, .patience = 8});
        struct record held = record_run(executor, &plan, NULL);
        plan.policy = POLICY_REPLAY;
        struct record replay = record_run(executor, &plan, held.decisions);
        assert_int_equal(replay.decisions_used, held.decisions->len);
        assert_int_equal(replay.schedule_hash, held.schedule_hash);
        record_clear(&first);
        record_clear(&held);
        record_clear(&replay);
    }
    executor_free(executor);
}

static void any_subset_of_decisions_is_a_schedule(G_GNUC_UNUSED void **state) {
    struct executor *executor = start(PROGRAMS "/busy");
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        struct plan plan;
        make_plan(&plan, POLICY_POS, seed, find_racy_site(executor));
        struct record whole = record_run(executor, &plan, NULL);
        for (unsigned i = seed; i < whole.decisions->len; i += 1 + seed)
            g_array_remove_index(whole.decisions, i);
        plan.policy = POLICY_REPLAY;
        struct record thinned = record_run(executor, &plan, whole.decisions);
        struct record again = record_run(executor, &plan, thinned.decisions);
        assert_int_equal(thinned.schedule_hash, again.schedule_hash);
        record_clear(&whole);
        record_clear(&thinned);
        record_clear(&again);
    }
    executor_free(executor);
}

static void long_holds_share_one_budget_of_clock_jumps(G_GNUC_UNUSED void **state) {
    struct executor *executor = start(PROGRAMS "/ticker");
    struct plan plan;
    struct run run;
    make_plan(&plan, POLICY_POS, 1, 0);
    struct record first = record_run(executor, &plan, NULL);
    plan_add_breakpoint(&plan, &(struct plan_breakpoint){.first.site = first.lock_site,
                                                         .patience = 100,
                                                         .flags = BREAKPOINT_UNHURRIED});
    assert_true(executor_run(executor, &(struct run_request){.plan = &plan}, &run, NULL));
    assert_int_equal(run.result, RESULT_PASSED);
    assert_in_range(run.stall_ns / 1000000000, 1000, 10000);
    record_clear(&first);
    executor_free(executor);
}

static void the_watchdog_ends_an_unseen_block(G_GNUC_UNUSED void **state) {
    struct executor *executor = start(PROGRAMS "/unseen_block");
    struct plan plan;
    struct run run;
    plan_init(&plan, 1);
    assert_true(executor_run(executor, &(struct run_request){.plan = &plan}, &run, NULL));
    assert_int_equal(run.result, RESULT_PASSED);
    assert_true(run.is_loose);
    executor_free(executor);
}

static void steps_on_both_sides_of_a_failed_exec_count_once(G_GNUC_UNUSED void **state) {
    struct executor *executor = start(PROGRAMS "/failed_exec");
    struct plan plan;
    plan_init(&plan, 1);
    struct run run;
    assert_true(executor_run(executor, &(struct run_request){.plan = &plan}, &run, NULL));
    assert_int_equal(run.steps, 20 + 1 + 40 + 1); // The last is the exit.
    executor_free(executor);
}

static void a_held_write_meets_every_line_that_reads(G_GNUC_UNUSED void **state) {
    struct executor *executor = start(PROGRAMS "/rereads");
    struct plan plan;
    plan_init(&plan, 1);
    plan.flags = PLAN_CHECK;
    struct record record = record_run(executor, &plan, NULL);
    plan_add_breakpoint(&plan,
                        &(struct plan_breakpoint){.first.site = record.racy_site, .patience = 1});
    record_clear(&record);
    struct run run;
    assert_true(executor_run(executor, &(struct run_request){.plan = &plan}, &run, NULL));
    assert_int_equal(run.bugs, 2);
    executor_free(executor);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_plan_repeats),
        cmocka_unit_test(a_replay_needs_its_choices_or_its_seed),
        cmocka_unit_test(the_seed_says_which_hold_ends_first),
        cmocka_unit_test(a_replay_follows_every_decision_around_a_held_lock),
        cmocka_unit_test(any_subset_of_decisions_is_a_schedule),
        cmocka_unit_test(long_holds_share_one_budget_of_clock_jumps),
        cmocka_unit_test(the_watchdog_ends_an_unseen_block),
        cmocka_unit_test(steps_on_both_sides_of_a_failed_exec_count_once),
        cmocka_unit_test(a_held_write_meets_every_line_that_reads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
