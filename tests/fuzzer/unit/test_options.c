// Every spelling that a release has taken keeps its meaning, for both commands.
#include "testing.h"

#include "checker/validate/options.h"
#include "fuzzer/options/options.h"

static GPtrArray *allocations; // The options point into these.

// Words are separated by single spaces.
static char **words_of(const char *line) {
    char *text = g_strconcat("command ", line, NULL);
    char **words = g_new0(char *, strlen(text) + 1), **next = words;
    g_ptr_array_add(allocations, text);
    g_ptr_array_add(allocations, words);
    while ((*next = strsep(&text, " ")))
        next++;
    return words;
}

static void assert_words(char **words, const char *expected) {
    g_autofree char *joined = g_strjoinv(" ", words);
    assert_string_equal(joined, expected);
}

static struct options fuzz(const char *line) {
    struct options options;
    assert_true(options_parse(&options, words_of(line), NULL));
    return options;
}

static struct validate_options validate(const char *line) {
    struct validate_options options;
    assert_true(validate_options_parse(&options, words_of(line), NULL));
    return options;
}

#define EACH(line, ...) for (const char **line = (const char *[]){__VA_ARGS__, NULL}; *line; line++)

TEST(fuzz_takes_a_value_in_every_spelling) {
    EACH(line, "-j 4 -o -out --time 90 --max-memory 1g ./p",
         "-j4 -o-out --time=1m30s --max-memory=1024M -- ./p",
         "-j 9 -j04 -o x -o -out --max-memory 1073741824 --time 1.5min ./p") {
        struct options options = fuzz(*line);
        assert_int_equal(options.jobs, 4);
        assert_string_equal(options.output, "-out");
        assert_int_equal(options.time_s, 90);
        assert_int_equal(options.max_memory, 1 << 30);
        assert_words(options.arguments, "./p");
    }
    assert_string_equal(fuzz("-o=x ./p").output, "=x");
    assert_string_equal(fuzz("--client=a=b ./p").client, "a=b");
    assert_string_equal(fuzz("--client --help ./p").client, "--help");
    assert_string_equal(fuzz("-o\xff\xfe ./p").output, "\xff\xfe");
}

TEST(fuzz_leaves_the_program_its_arguments) {
    struct options options = fuzz("--first ./p --runs 5 -- --help \xe9");
    assert_true(options.first && !options.runs && !options.is_answered);
    assert_words(options.arguments, "./p --runs 5 -- --help \xe9");
    assert_words(fuzz("-- -p --").arguments, "-p --");
    assert_words(fuzz("--ctest build --").arguments, "");
    assert_words(fuzz("--merge -o all a b").arguments, "a b");
}

TEST(validate_takes_options_anywhere_before_the_program) {
    EACH(line, "-q --exact --runs 7 --time 2s out\xff -- ./p -q --",
         "out\xff --quiet --runs=7 --time=2 --exact -- ./p -q --",
         "--runs many -qq out\xff --exact=no --runs 7 --time 2000ms -- ./p -q --",
         "--quiet=1 --exact --=out\xff --time 2s --runs 7 -- ./p -q --") {
        struct validate_options options = validate(*line);
        assert_true(options.is_quiet && options.is_exact && !options.is_bisecting);
        assert_int_equal(options.effort.runs, 7);
        assert_true(options.effort.seconds == 2 && options.effort.longest_seconds == 0);
        assert_string_equal(options.path, "out\xff");
        assert_words(options.command, "./p -q --");
    }
    assert_string_equal(validate("-").path, "-");
    assert_false(validate("out -- ./p --bisect").is_bisecting);
}

TEST(validate_has_its_defaults) {
    struct validate_options options = validate("out");
    assert_true(options.effort.runs == 1000 && options.effort.seconds == 10 &&
                options.timeout_s == 120);
    assert_true(!options.command && !options.debugger && !options.repeat);
    assert_int_equal(validate("--shrink out").effort.seconds, 60);
    options = validate("out --gdb --gdb-command 'my\tgdb'\t-tui");
    assert_words(options.debugger, "my\tgdb -tui");
    validate_options_clear(&options);
}

TEST(help_and_version_need_nothing_else) {
    EACH(line, "-h", "-?", "-qh", "--help-all", "--runs many --help --unknown",
         "--version --runs 0 a b")
    assert_true(validate(*line).is_answered);
    EACH(line, "--help", "--version --engine none")
    assert_true(fuzz(*line).is_answered);
}

TEST(validate_refuses_the_rest_and_still_knows_of_bisect) {
    EACH(line, "--exa out --bisect", "-qx out --bisect", "--bisect out --runs -- 5",
         "--bisect out --runs", "--bisect out --", "--bisect -- out",
         "--bisect out --time=", "--bisect out --gdb --shrink") {
        struct validate_options options;
        assert_false(validate_options_parse(&options, words_of(*line), NULL));
        assert_true(options.is_bisecting);
        validate_options_clear(&options);
    }
}

int main(void) {
    allocations = g_ptr_array_new_with_free_func(g_free);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fuzz_takes_a_value_in_every_spelling),
        cmocka_unit_test(fuzz_leaves_the_program_its_arguments),
        cmocka_unit_test(validate_takes_options_anywhere_before_the_program),
        cmocka_unit_test(validate_has_its_defaults),
        cmocka_unit_test(help_and_version_need_nothing_else),
        cmocka_unit_test(validate_refuses_the_rest_and_still_knows_of_bisect),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
