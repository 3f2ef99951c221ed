// Servers, driven by a client over a socket file that each run leaves in its directory.
#include "tests/common/support.h"

static struct executor *start_server(char *const *argv, const char *client) {
    struct target *target = make_target(argv);
    target->client = g_strdup(client);
    return start_target(target, (struct run_limits){0});
}

static void the_server_is_asked_to_end_after_its_client(void **state) {
    (void)state;
    struct executor *polite =
        start_server(WORDS("puppet", "handle-term", "serve", "hang"), "puppet visit");
    struct executor *plain = start_server(SHELL("puppet serve hang; exit 4"), "puppet visit");
    for (int round = 0; round < 5; round++) {
        assert_string_equal(run_for_output(polite), "hello\nbye\n");
        assert_contains(run_for_output(plain), "hello\n");
    }
}

static void a_stubborn_server_is_killed(void **state) {
    (void)state;
    run_for_output(start_server(WORDS("puppet", "ignore-term", "serve", "hang"), "puppet visit"));
}

static void a_server_may_go_into_the_background(void **state) {
    (void)state;
    assert_string_equal(run_for_output(start_server(WORDS("puppet", "background", "serve", "hang"),
                                                    "puppet visit")),
                        "hello\n");
}

static void the_status_is_the_clients(void **state) {
    (void)state;
    struct executor *executor =
        start_server(WORDS("puppet", "serve", "hang"), "puppet daemonise; exit 3");
    struct run run = run_once(executor);
    assert_true(run.outcome == RUN_EXITED && run.status == 3 && run.result == RESULT_FAILED);
    assert_true(are_all_gone(output_of(executor)));
}

static void a_bug_in_the_server_ends_the_client(void **state) {
    (void)state;
    struct executor *executor =
        start_server(WORDS("puppet", "serve", "bug"), "echo $$; puppet visit hang");
    for (int round = 0; round < 3; round++) {
        assert_int_equal(run_once(executor).outcome, RUN_STOPPED);
        assert_true(are_all_gone(output_of(executor)));
    }
}

static void a_client_that_hangs_times_out(void **state) {
    (void)state;
    struct executor *executor =
        start_server(WORDS("puppet", "serve", "hang"), "test -e ../hang || exit 0; puppet hang");
    g_setenv("CONZZ_FILES", "shared", TRUE);
    run_for_output(executor);
    shell("rm socket; touch ../hang");
    executor_set_timeout(executor, 0.1);
    assert_int_equal(run_once(executor).outcome, RUN_TIMED_OUT);
}

static void a_server_that_never_listens_is_an_error(void **state) {
    (void)state;
    g_autoptr(GError) error = NULL;
    struct run run;
    struct executor *executor = start_server(WORDS("puppet", "hang"), "true");
    executor_set_timeout(executor, 0.05);
    assert_false(try_run(executor, 0, NULL, &run, &error));
    assert_error(error, "did not listen for a client within 50ms\n  it has no conzz instr");

    executor = start_server(SHELL("puppet report; echo port in use; exit 71"), "true");
    assert_false(try_run(executor, 0, NULL, &run, &error));
    assert_error(error, "exited with status 71\n  | port in use\n  check that its port is free");
}

static void a_missing_client_is_an_error(void **state) {
    (void)state;
    g_autoptr(GError) error = NULL;
    struct executor *executor = start_server(WORDS("puppet", "serve", "hang"), "./absent");
    assert_false(try_run(executor, 0, NULL, &(struct run){0}, &error));
    assert_contains(error->message, "./absent");
    assert_error(error, "the client could not be run");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_server_is_asked_to_end_after_its_client), TEST(a_stubborn_server_is_killed),
        TEST(a_server_may_go_into_the_background),         TEST(the_status_is_the_clients),
        TEST(a_bug_in_the_server_ends_the_client),         TEST(a_client_that_hangs_times_out),
        TEST(a_server_that_never_listens_is_an_error),     TEST(a_missing_client_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
