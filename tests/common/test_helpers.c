#include <string.h>
#include <unistd.h>

#include "common/base/duration.h"
#include "common/base/files.h"
#include "common/base/paths.h"
#include "common/base/text.h"
#include "common/format/rng.h"
#include "tests/common/support.h"

static void assert_takes(char *actual, const char *expected) {
    assert_string_equal(actual, expected);
    g_free(actual);
}

static void durations_parse(void **state) {
    (void)state;
    static const struct {
        const char *text;
        double seconds;
    } good[] = {{"30s", 30},  {"500ms", 0.5},  {"2h", 7200}, {"1.5m", 90}, {"10", 10},
                {" 5 S ", 5}, {"1h30m", 5400}, {".5s", 0.5}, {"0", 0},     {"1d", 86400}};
    for (size_t i = 0; i < G_N_ELEMENTS(good); i++) {
        double seconds;
        assert_true(duration_parse(good[i].text, &seconds, NULL));
        assert_true(G_APPROX_VALUE(seconds, good[i].seconds, 1e-9));
    }
    for (char **bad = WORDS("", "s", "-1s", "1e3", "nan", "0x10", "1,5s", "5x", "1h30", "1..2s",
                            "99999999999999999999d");
         *bad; bad++)
        assert_false(duration_parse(*bad, &(double){0}, NULL));
}

static void durations_format(void **state) {
    (void)state;
    assert_takes(duration_format(0), "0s");
    assert_takes(duration_format(0.25), "250ms");
    assert_takes(duration_format(0.9999), "1s");
    assert_takes(duration_format(59.99), "1m");
    assert_takes(duration_format(90), "1m30s");
    assert_takes(duration_format(7200), "2h");
}

static void target_text_stays_text(void **state) {
    (void)state;
    assert_takes(text_to_utf8("a\xff\0b", 4), "a\uFFFD\uFFFDb");
    assert_takes(text_for_terminal("\033[2J\té\r\n\r\xc2\x9b\xff", -1),
                 "\\x1b[2J\té\n\\x0d\\xc2\\x9b\\xff");
    assert_takes(text_for_terminal_line("a\nb\0", 4), "a\\nb\\x00");
    assert_takes(text_quote_command(WORDS("./a", "b c", "", "it's", "\033")),
                 "./a 'b c' '' 'it'\\''s' $'\\033'");
}

static void a_shell_reads_quoted_words_back(void **state) {
    (void)state;
    struct rng rng = {1};
    g_autoptr(GString) script = g_string_new("printf %s");
    g_autoptr(GString) expected = g_string_new(NULL);
    for (int i = 0; i < 500; i++) {
        char word[5] = "";
        for (uint32_t at = rng_below(&rng, sizeof word); at-- > 0;)
            word[at] = (char)(1 + rng_below(&rng, i % 2 ? 255 : 126));
        g_autofree char *quoted = text_quote_word(word);
        g_string_append_printf(script, " %s", quoted);
        g_string_append(expected, word);
    }
    write_text("script", script->str);
    shell("bash script > printed");
    assert_string_equal(read_text("printed"), expected->str);
}

static void lines_are_the_same_however_saved(void **state) {
    (void)state;
    static const char *const encodings[] = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE"};
    for (char **text = WORDS("\uFEFFa\n\né\n", "\uFEFFa\r\n\r\né", "\uFEFFa\r\ré\r"); *text;
         text++) {
        for (size_t i = 0; i < G_N_ELEMENTS(encodings); i++) {
            gsize size;
            g_autofree char *bytes = g_convert(*text, -1, encodings[i], "UTF-8", NULL, &size, NULL);
            g_auto(GStrv) lines = text_split_lines(bytes, size, "list", NULL);
            assert_takes(g_strjoinv("|", lines), "a||é");
        }
    }
    g_autoptr(GError) error = NULL;
    assert_null(text_split_lines("\177ELF\0\0", 6, "list", &error));
    assert_error(error, "list is not a text file");
}

static void files_are_replaced_whole(void **state) {
    (void)state;
    g_autoptr(GError) error = NULL;
    write_text("file", "old");
    write_text("file", "new");
    assert_string_equal(read_text("file"), "new");
    assert_false(file_write("missing/file", "", 0, &error));
    assert_error(error, "cannot write missing/file: No such file");
    assert_null(file_read("file", 2, &error));
    assert_error(error, "file is larger than");
    shell("mkdir folder");
    assert_false(file_write("folder", "", 0, NULL));
    shell("test \"$(ls -A | wc -l)\" = 2");
}

static void removal_follows_no_link(void **state) {
    (void)state;
    shell("mkdir -p kept tree/locked && touch kept/a tree/locked/b && ln -s ../kept tree/link && "
          "chmod 0 tree/locked");
    assert_true(tree_remove("tree", NULL));
    assert_true(tree_remove("tree", NULL));
    shell("test -e kept/a && test ! -e tree");
}

static void a_missing_part_is_named(void **state) {
    (void)state;
    g_autoptr(GError) error = NULL;
    assert_null(path_of_private_file("absent.so", &error));
    assert_error(error, "lib/conzz/absent.so, a part of conzz, is missing");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(durations_parse),
        TEST(durations_format),
        TEST(target_text_stays_text),
        TEST(a_shell_reads_quoted_words_back),
        TEST(lines_are_the_same_however_saved),
        TEST(files_are_replaced_whole),
        TEST(removal_follows_no_link),
        TEST(a_missing_part_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
