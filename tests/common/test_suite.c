#include <string.h>

#include "common/base/text.h"
#include "common/format/rng.h"
#include "common/suite/suite.h"
#include "tests/common/support.h"

static GPtrArray *parse(const char *text, GError **error) {
    write_text("list", text);
    return suite_load_file("list", error);
}

// Each test as "environment|word|word", one a line.
static void assert_parses(const char *text, const char *expected) {
    g_autoptr(GPtrArray) targets = parse(text, NULL);
    assert_non_null(targets);
    g_autoptr(GString) shown = g_string_new(NULL);
    for (guint i = 0; i < targets->len; i++) {
        const struct target *target = targets->pdata[i];
        g_autofree char *words = g_strjoinv("|", target->argv);
        g_autofree char *changes =
            target->environment ? g_strjoinv(",", target->environment) : NULL;
        g_string_append_printf(shown, "%s%s|%s", i ? "\n" : "", changes ? changes : "", words);
    }
    assert_string_equal(shown->str, expected);
}

static void lines_become_commands(void **state) {
    (void)state;
    assert_parses("\uFEFF# it's a list\r\n\r\n  ./a 1\t2 # why\r\n./b", "|./a|1|2\n|./b");
    assert_parses("./a 'x y' \"p \\\" \\q\" b\\ c '' a#b '#'", "|./a|x y|p \" \\q|b c||a#b|#");
    assert_parses("A=1 B='x y' ./a C=2", "A=1,B=x y|./a|C=2");
    assert_parses("./a \\\n  1\n# not continued \\\n./b", "|./a|1\n|./b");
    assert_parses("./a\u00a01", "|./a|1");
    assert_parses("./a\n./a \n", "|./a");
    assert_parses("./a '$x|*'", "|./a|$x|*");
}

static void shell_lines_run_through_the_shell(void **state) {
    (void)state;
    for (char **line = WORDS("./a | ./b", "./a < in", "cd d && ./a", "./a $X", "./a \"$X\"",
                             "./a *.txt", "A=~/x ./a", "! ./a", "exec ./a");
         *line; line++) {
        g_autofree char *expected = g_strconcat("|/bin/sh|-c|", *line, NULL);
        assert_parses(*line, expected);
    }
}

static void faults_name_the_file_and_line(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"./a\n\n./b 'x\n", "list:3: a quote is not closed"},
        {"./a\r\n./b \\", "list:2: the file ends after a \\"},
        {"A=1\n", "list:1: it sets a variable, but has no command"},
        {"cd tests\n./a\n", "list:1: a cd does not reach later lines"},
        {"export A=1\n./a\n", "list:1: an export does not reach"},
        {"./a \u201cx y\u201d\n", "list:1: a word begins with a curly quote"},
        {"# nothing\n", "list has no commands"},
        {"", "list has no commands"},
    };
    g_autoptr(GError) error = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_null(parse(cases[i][0], &error));
        assert_error(error, cases[i][1]);
    }
}

static void quoted_commands_come_back_unchanged(void **state) {
    (void)state;
    struct rng rng = {1};
    for (int i = 0; i < 2000; i++) {
        char words[2][6] = {""};
        for (int word = 0; word < 2; word++)
            for (uint32_t at = rng_below(&rng, 6); at-- > 0;)
                words[word][at] = (char)(' ' + rng_below(&rng, 95));
        char **argv = WORDS("./a", words[0], words[1]);
        g_autofree char *line = text_quote_command(argv);
        g_autoptr(GPtrArray) targets = suite_parse_lines(WORDS(line), "list", NULL);
        const struct target *target = targets->pdata[0];
        assert_true(g_strv_equal((const char **)target->argv, (const char **)argv));
    }
}

static void check_ctest_project(void) {
    g_autoptr(GPtrArray) notices = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) targets = suite_load_ctest("build", notices, NULL);
    assert_non_null(targets);
    assert_int_equal(targets->len, 17);
    assert_int_equal(notices->len, 1);
    assert_string_equal(notices->pdata[0], "test unbuilt is left out: its program is not built");
    const struct target *first = targets->pdata[0];
    assert_true(first->timeout_s == 7);
    assert_string_equal(first->resources[0], "database");

    for (guint i = 0; i < targets->len; i++) {
        const struct target *target = targets->pdata[i];
        struct executor *executor = start_target(target, (struct run_limits){0});
        enum run_result expected = g_str_has_prefix(target->name, "passes.")  ? RESULT_PASSED
                                   : g_str_has_prefix(target->name, "skips.") ? RESULT_SKIPPED
                                                                              : RESULT_FAILED;
        for (int run = 0; run < 3; run++)
            if (run_once(executor).result != expected)
                fail_msg("%s, run %d: %s", target->name, run, output_of(executor));
        executor_rest(executor);
    }
    assert_string_equal(read_text("build/data"), "(missing)");
    assert_string_equal(read_text("build-cleaned"), "done\ndone\ndone\n");
}

static void verdicts_are_those_of_ctest(void **state) {
    (void)state;
    shell("'" TEST_CMAKE "' -S '" TEST_SOURCE_DIR "/ctest_project' -B build > log");
    check_ctest_project();
    shell("rm build-cleaned");
    g_setenv("CONZZ_FILES", "copy", TRUE);
    check_ctest_project();

    shell("cd build && ! ctest -R '^(passes|skips|fails)' > ../log 2>&1");
    shell("test \"$(grep -cE ' (passes.* Passed|skips.*\\*Skipped|fails.*\\*Failed) ' log)\" = 17");
}

static void a_folder_without_tests_is_refused(void **state) {
    (void)state;
    g_autoptr(GError) error = NULL;
    assert_null(suite_load_ctest("absent", NULL, &error));
    assert_error(error, "absent does not exist");
    assert_null(suite_load_ctest(".", NULL, &error));
    assert_error(error, "has no CTestTestfile.cmake");
    write_text("CTestTestfile.cmake", "");
    assert_null(suite_load_ctest(".", NULL, &error));
    assert_error(error, "has no enabled tests");
    write_text("CTestTestfile.cmake", "add_test(one ./absent)");
    assert_null(suite_load_ctest(".", NULL, &error));
    assert_error(error, "its program is not built");
    write_text("CTestTestfile.cmake", "add_test(");
    assert_null(suite_load_ctest(".", NULL, &error));
    assert_error(error, "ctest cannot list the tests");
}

static void fixtures_may_fail_or_leave_a_service(void **state) {
    (void)state;
    struct target *target = make_target(SHELL("kill -0 $(cat pid) && cat pid"));
    target->set_up = target_list_new();
    g_ptr_array_add(target->set_up, target_new(SHELL("puppet daemonise > pid")));
    struct executor *executor = start_target(target, (struct run_limits){0});
    const char *service = run_for_output(executor);
    assert_string_equal(run_for_output(executor), service);
    executor_rest(executor);
    assert_true(are_all_gone(service));

    g_ptr_array_add(target->set_up, target_new(SHELL("echo no database; exit 1")));
    g_autoptr(GError) error = NULL;
    assert_false(
        try_run(start_target(target, (struct run_limits){0}), 0, NULL, &(struct run){0}, &error));
    assert_error(error, "the fixture sh failed\n  | no database");
}

static void a_fixture_must_end_in_time(void **state) {
    (void)state;
    struct target *target = make_target(WORDS("true")),
                  *fixture = target_new(WORDS("sleep", "1000"));
    fixture->timeout_s = 0.05;
    target->set_up = target_list_new();
    g_ptr_array_add(target->set_up, fixture);
    g_autoptr(GError) error = NULL;
    assert_false(
        try_run(start_target(target, (struct run_limits){0}), 0, NULL, &(struct run){0}, &error));
    assert_error(error, "the fixture sleep did not finish");
}

static void listing_leaves_the_build_alone(void **state) {
    (void)state;
    shell("mkdir -p 'a build/Testing/Temporary' && cp /bin/true 'a build/program'");
    write_text("a build/CTestTestfile.cmake", "add_test(kept ./program)\nadd_test(ignored true)\n");
    write_text("a build/CTestCustom.cmake", "set(CTEST_CUSTOM_TESTS_IGNORE ignored)\n");
    write_text("a build/Testing/Temporary/LastTest.log", "the last run");
    g_autoptr(GPtrArray) targets = suite_load_ctest("a build", NULL, NULL);
    assert_non_null(targets);
    assert_int_equal(targets->len, 1);
    run_for_output(start_target(targets->pdata[0], (struct run_limits){0}));
    assert_string_equal(read_text("a build/Testing/Temporary/LastTest.log"), "the last run");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(lines_become_commands),
        TEST(shell_lines_run_through_the_shell),
        TEST(faults_name_the_file_and_line),
        TEST(quoted_commands_come_back_unchanged),
        TEST(verdicts_are_those_of_ctest),
        TEST(a_folder_without_tests_is_refused),
        TEST(fixtures_may_fail_or_leave_a_service),
        TEST(a_fixture_must_end_in_time),
        TEST(listing_leaves_the_build_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
