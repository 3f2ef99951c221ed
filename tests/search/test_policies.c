// The orders that the runtime's policies give a real program.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "common/execution/executor.h"
#include "common/format/plan_codec.h"
#include "common/format/trace_reader.h"

#define TEST(name) static void name(G_GNUC_UNUSED void **state)

enum { MAIN, A, B, THREADS, SEEDS = 20 };

struct program {
    struct executor *executor;
    uint64_t keys[THREADS];
};

static char *order_under(struct program *program, const struct plan *plan) {
    struct run run;
    assert_true(executor_run(program->executor, &(struct run_request){.plan = plan}, &run, NULL));
    assert_int_equal(run.result, RESULT_PASSED);
    unsigned threads = 0;
    struct trace_record each;
    for (struct trace_reader reader = trace_read(run.trace, run.trace_size);
         threads < THREADS && trace_next(&reader, &each);)
        if (each.type == TRACE_THREAD)
            program->keys[threads++] = ((const struct trace_thread *)each.body)->key;
    assert_int_equal(threads, THREADS);
    g_autoptr(GBytes) output = executor_output(program->executor);
    return g_strndup(g_bytes_get_data(output, NULL), g_bytes_get_size(output));
}

static struct program start(char *argument) {
    struct target *target = target_new((char *[]){PROGRAMS "/hand_out", argument, NULL});
    struct program program = {
        .executor = executor_new(target, &(struct run_limits){.timeout_s = 120}, NULL)};
    target_free(target);
    assert_non_null(program.executor);
    struct plan plan;
    plan_init(&plan, 1);
    g_free(order_under(&program, &plan));
    return program;
}

// How many orders the seeds give. Each must begin with `prefix`.
static unsigned count_orders(struct program *program, enum plan_policy policy, uint64_t for_a,
                             uint64_t for_b, const char *prefix) {
    g_autoptr(GHashTable) orders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        struct plan plan;
        plan_init(&plan, seed);
        plan.policy = policy;
        plan.depth = 1;
        plan.shares[plan.share_count++] = (struct plan_share){program->keys[A], for_a};
        plan.shares[plan.share_count++] = (struct plan_share){program->keys[B], for_b};
        char *order = order_under(program, &plan);
        assert_memory_equal(order, prefix, strlen(prefix));
        g_hash_table_add(orders, order);
    }
    executor_free(program->executor);
    return g_hash_table_size(orders);
}

TEST(a_period_waits_until_its_thread_is_given_work) {
    struct program program = start(NULL);
    count_orders(&program, POLICY_PERIODS, 2, 4, "AABBBBAA");
}

TEST(threads_run_freely_after_the_last_period) {
    struct program program = start("at once");
    assert_true(count_orders(&program, POLICY_PERIODS, 1, 1, "AB") > 4);
}

TEST(surw_keeps_the_turn_for_a_thread_that_is_yet_to_be_made) {
    struct program program = start("at once");
    count_orders(&program, POLICY_SURW, 4, 1 << 20, "BBBBAAAA");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_period_waits_until_its_thread_is_given_work),
        cmocka_unit_test(threads_run_freely_after_the_last_period),
        cmocka_unit_test(surw_keeps_the_turn_for_a_thread_that_is_yet_to_be_made),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
