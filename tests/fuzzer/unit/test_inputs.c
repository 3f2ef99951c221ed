#include "testing.h"

#include "common/format/limit.h"
#include "fuzzer/inputs/corpus.h"
#include "fuzzer/inputs/dictionary.h"
#include "fuzzer/inputs/havoc.h"

static GPtrArray *parse(const char *text, GError **error) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    return dictionary_parse(lines, "words", error);
}

TEST(a_dictionary_takes_names_levels_comments_and_escapes) {
    g_autoptr(GPtrArray) tokens =
        parse("# note\n\n  verb=\"GET\"  \nlevel@2 = \"a b\"\n\"\\x00\\xFf\\\"\\\\\"", NULL);
    g_autofree char *text = dictionary_format(tokens);
    assert_string_equal(text,
                        "\"\\x47\\x45\\x54\"\n\"\\x61\\x20\\x62\"\n\"\\x00\\xff\\x22\\x5c\"\n");
}

TEST(a_malformed_token_is_an_error_with_its_line) {
    const char *const lines[] = {"GET", "\"", "\"GET", "\"\"", "\"\\q\"", "\"\\x4\"", "\"a\\\""};
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        g_autoptr(GError) error = NULL;
        g_autofree char *text = g_strconcat("\"fine\"\n", lines[i], NULL);
        assert_null(parse(text, &error));
        assert_true(g_str_has_prefix(error->message, "words:2: "));
    }
}

TEST(havoc_keeps_to_its_size_limit_from_any_start) {
    struct rng rng = {1};
    g_autoptr(GPtrArray) tokens = new_bytes_array();
    g_ptr_array_add(tokens, bytes_of("TOKEN"));
    g_autoptr(GBytes) donor = bytes_of("0123456789");
    GBytes *input = bytes_of("");
    size_t largest = 0, with_token = 0;
    for (int i = 0; i < 20000; i++) {
        GBytes *mutant = havoc_mutate(&(struct havoc){&rng, tokens, donor, 40}, input);
        g_bytes_unref(input);
        input = mutant;
        largest = MAX(largest, g_bytes_get_size(input));
        with_token += has_bytes(input, "TOKEN") != 0;
    }
    g_bytes_unref(input);
    assert_int_equal(largest, 40);
    assert_true(with_token > 0);
}

// Runs a target with one edge for each matched byte of "OPEN"; returns the runs that it took.
static int runs_to_open(uint64_t seed) {
    static uint8_t bitmap[BITMAP_SIZE];
    g_autoptr(GPtrArray) seeds = new_bytes_array(), tokens = new_bytes_array();
    g_ptr_array_add(seeds, bytes_of("hello\n"));
    struct corpus *corpus = corpus_new(seeds, tokens, seed);
    int runs = 0;
    for (size_t matched = 0; matched < 4 && runs < 100000; runs++) {
        g_autoptr(GBytes) input = corpus_next(corpus, true);
        size_t size = 0;
        const char *bytes = g_bytes_get_data(input, &size);
        for (matched = 0; matched < MIN(size, 4) && bytes[matched] == "OPEN"[matched];)
            matched++;
        bitmap[BITMAP_EDGES_START + matched] = 1;
        corpus_observe(corpus, input,
                       &(struct run){.bitmap = bitmap, .edge_counts = bitmap + BITMAP_EDGES_START});
        bitmap[BITMAP_EDGES_START + matched] = 0;
    }
    corpus_free(corpus);
    return runs;
}

TEST(the_corpus_climbs_a_keyword_byte_by_byte_and_repeats_itself) {
    for (uint64_t seed = 1; seed <= 3; seed++)
        assert_in_range(runs_to_open(seed), 4, 15000);
    assert_int_equal(runs_to_open(1), runs_to_open(1));
}

TEST(the_corpus_is_bounded_and_prefers_new_code) {
    static uint8_t bitmap[BITMAP_SIZE];
    g_autoptr(GPtrArray) seeds = new_bytes_array(), tokens = new_bytes_array();
    g_ptr_array_add(seeds, bytes_of("seed"));
    struct corpus *corpus = corpus_new(seeds, tokens, 1);
    for (size_t i = 0; i < 2 * (size_t)3000; i++) {
        size_t covered = i < 3000 ? BITMAP_PAIRS_START + i : BITMAP_EDGES_START + i;
        g_autoptr(GBytes) input = g_bytes_new(&i, sizeof i);
        bitmap[covered] = 1;
        bool is_stored = corpus_observe(
            corpus, input,
            &(struct run){.bitmap = bitmap, .edge_counts = bitmap + BITMAP_EDGES_START});
        assert_int_equal(is_stored, i >= 3000 && i < 3000 + CORPUS_MAX_ENTRIES - 1);
        bitmap[covered] = 0;
    }
    g_autoptr(GPtrArray) kept = corpus_list(corpus);
    assert_int_equal(kept->len, CORPUS_MAX_ENTRIES);
    uint64_t reached[LIMIT_COUNT] = {0};
    limits_collect(reached);
    assert_true(reached[LIMIT_CORPUS] > 0);
    corpus_free(corpus);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dictionary_takes_names_levels_comments_and_escapes),
        cmocka_unit_test(a_malformed_token_is_an_error_with_its_line),
        cmocka_unit_test(havoc_keeps_to_its_size_limit_from_any_start),
        cmocka_unit_test(the_corpus_climbs_a_keyword_byte_by_byte_and_repeats_itself),
        cmocka_unit_test(the_corpus_is_bounded_and_prefers_new_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
