// Targets that misbehave are stopped, and leave nothing behind.
#include <signal.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/common/support.h"

static struct executor *start_limited(char *const *argv, struct run_limits limits) {
    return start_target(make_target(argv), limits);
}

static void assert_over_limit(struct executor *executor, const char *limit) {
    struct run run = run_once(executor);
    assert_int_equal(run.outcome, RUN_OVER_LIMIT);
    assert_int_equal(run.result, RESULT_NONE);
    assert_string_equal(run.limit, limit);
}

static void a_hang_times_out(void **state) {
    (void)state;
    struct executor *executor = start(SHELL("read action; puppet $action"));
    for (int round = 0; round < 2; round++) {
        executor_set_timeout(executor, 0.05);
        assert_int_equal(run_with(executor, 0, "hang\n").outcome, RUN_TIMED_OUT);
        executor_set_timeout(executor, 30);
        assert_int_equal(run_with(executor, 0, "report\n").result, RESULT_PASSED);
    }
    struct target *target = make_target(WORDS("puppet", "hang"));
    target->timeout_s = 0.05;
    assert_int_equal(run_once(start_target(target, (struct run_limits){.timeout_s = 1e6})).outcome,
                     RUN_TIMED_OUT);
}

static void a_flood_is_stopped(void **state) {
    (void)state;
    struct executor *executor =
        start_limited(WORDS("puppet", "flood"), (struct run_limits){.output_bytes = 1000});
    for (int round = 0; round < 2; round++) {
        assert_over_limit(executor, "output");
        g_autoptr(GBytes) output = executor_output(executor);
        assert_int_equal(g_bytes_get_size(output), 1000);
    }
}

static void memory_is_bounded(void **state) {
    (void)state;
    assert_over_limit(start_limited(WORDS("puppet", "hog"), (struct run_limits){.heap_bytes = 1}),
                      "memory");
}

static void files_are_bounded(void **state) {
    (void)state;
    // A copy bounds each file. An overlay bounds their sum, so there each size that fits is taken.
    assert_over_limit(
        start(SHELL("truncate -s 3G sparse || kill -XFSZ $$; "
                    "for size in $(seq 31 -1 12); do fallocate -l $((1 << size)) $size; done")),
        "files");
    g_setenv("CONZZ_FILES", "copy", TRUE);
    assert_over_limit(start(WORDS("truncate", "-s", "3G", "sparse")), "files");
}

static void a_fork_bomb_is_stopped(void **state) {
    (void)state;
    struct executor *executor = start_limited(WORDS("puppet", "daemonise", "multiply"),
                                              (struct run_limits){.processes = 16});
    for (int round = 0; round < 2; round++) {
        assert_over_limit(executor, "processes");
        assert_true(are_all_gone(output_of(executor)));
    }
}

static void daemons_end_with_their_run(void **state) {
    (void)state;
    struct executor *executor = start(WORDS("puppet", "daemonise", "daemonise"));
    for (int round = 0; round < 5; round++)
        assert_true(are_all_gone(run_for_output(executor)));
}

static void a_bug_in_a_child_ends_the_whole_run(void **state) {
    (void)state;
    struct executor *executor = start_limited(SHELL("echo $$; puppet bug; puppet hang"),
                                              (struct run_limits){.timeout_s = 1e6});
    struct run run = run_once(executor);
    assert_true(run.outcome == RUN_STOPPED && run.bugs == 1);
    assert_true(are_all_gone(output_of(executor)));
}

static void wild_writes_harm_no_later_run(void **state) {
    (void)state;
    struct executor *executor = start(WORDS("puppet", "scribble", "report"));
    for (uint64_t seed = 1; seed < 5; seed += 2) {
        struct run run = run_with(executor, seed, NULL);
        assert_true(run.outcome == RUN_EXITED && run.bugs == 0);
        run = run_with(executor, 2, NULL);
        assert_true(run.processes == 1 && run.steps == 2 && run.decisions_used == 0);
        assert_true(run.bitmap[2] == 1 && run.bitmap[3] == 0);
    }
    assert_int_equal(run_once(start(SHELL("puppet claim-stop; sleep 0.05"))).result, RESULT_PASSED);
}

static pid_t parent_of(pid_t pid) {
    g_autofree char *path = g_strdup_printf("/proc/%d/stat", pid);
    return (pid_t)strtol(strrchr(read_text(path), ')') + strlen(") S "), NULL, 10);
}

static void a_dead_fork_server_or_keeper_is_replaced(void **state) {
    (void)state;
    struct executor *executor = start(WORDS("puppet", "parent"));
    const char *server = run_for_output(executor);
    assert_string_equal(run_for_output(executor), server);
    for (int round = 0; round < 10; round++) {
        pid_t pid = (pid_t)strtol(server, NULL, 10), keeper = parent_of(pid);
        assert_int_equal(parent_of(keeper), getpid());
        kill(round % 2 ? keeper : pid, SIGKILL);
        run_for_output(executor);
        const char *next = run_for_output(executor);
        assert_string_not_equal(next, server);
        server = next;
    }
}

static void a_run_may_signal_its_fork_server(void **state) {
    (void)state;
    struct executor *executor = start(WORDS("puppet", "daemonise", "kill-parent", "hang"));
    struct run run = run_once(executor);
    assert_true(run.outcome == RUN_SIGNALLED && run.result == RESULT_NONE);
    assert_true(are_all_gone(output_of(executor)));

    run_for_output(start(WORDS("puppet", "ignore-term", "signal-group")));

    executor =
        start_limited(WORDS("puppet", "freeze-parent"), (struct run_limits){.timeout_s = 0.05});
    for (int round = 0; round < 2; round++)
        assert_int_equal(run_once(executor).outcome, RUN_TIMED_OUT);
}

static void interrupt(int signal) {
    (void)signal;
    executor_interrupt();
}

static void an_interrupt_ends_one_run(void **state) {
    (void)state;
    struct executor *executor = start(SHELL("read action; puppet $action"));
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = interrupt}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 20000}, {0, 20000}}, NULL);
    enum run_outcome outcome = run_with(executor, 0, "hang\n").outcome;
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    assert_int_equal(outcome, RUN_INTERRUPTED);
    assert_int_equal(run_with(executor, 0, "report\n").result, RESULT_PASSED);
}

// The test's own time limit ends a wait that never comes true.
#define AWAIT(condition)                                                                           \
    while (!(condition))                                                                           \
    g_usleep(5000)

static void a_killed_executor_leaves_nothing(void **state) {
    (void)state;
    g_autofree char *pids = g_canonicalize_filename("../pids", NULL);
    g_setenv("PIDS", pids, TRUE);
    pid_t executor = fork();
    if (executor == 0) {
        setsid();
        run_once(start(SHELL("(puppet daemonise; echo $$; echo $PPID) > \"$PIDS~\";"
                             "mv \"$PIDS~\" \"$PIDS\"; puppet hang")));
        _exit(0);
    }
    AWAIT(access(pids, F_OK) == 0);
    kill(-executor, SIGKILL);
    waitpid(executor, NULL, 0);
    AWAIT(are_all_gone(read_text(pids)));
    AWAIT(system("test -z \"$(ls ../tmp)\"") == 0);
}

static void runs_that_share_a_resource_take_turns(void **state) {
    (void)state;
    struct target *target = make_target(SHELL("mkdir ../held && sleep 0.01 && rmdir ../held"));
    target->resources = g_strdupv(WORDS(target->directory, target->directory));
    g_setenv("CONZZ_FILES", "shared", TRUE);
    pid_t other = fork();
    struct executor *executor = start_target(target, (struct run_limits){0});
    int failures = 0;
    for (int round = 0; round < 10; round++)
        failures += run_once(executor).result != RESULT_PASSED;
    executor_rest(executor);
    if (other == 0)
        _exit(failures);
    int status;
    waitpid(other, &status, 0);
    assert_true(failures == 0 && status == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_hang_times_out),
        TEST(a_flood_is_stopped),
        TEST(memory_is_bounded),
        TEST(files_are_bounded),
        TEST(a_fork_bomb_is_stopped),
        TEST(daemons_end_with_their_run),
        TEST(a_bug_in_a_child_ends_the_whole_run),
        TEST(wild_writes_harm_no_later_run),
        TEST(a_dead_fork_server_or_keeper_is_replaced),
        TEST(a_run_may_signal_its_fork_server),
        TEST(an_interrupt_ends_one_run),
        TEST(a_killed_executor_leaves_nothing),
        TEST(runs_that_share_a_resource_take_turns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
