// What the search enumerates, reaches and saves, on a model of a target.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "tests/search/model.h"

#define TEST(name) static void name(G_GNUC_UNUSED void **state)

typedef struct search Search;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Search, search_free)

static struct search *new_search(const char *strategy, unsigned worker, unsigned workers) {
    return search_new(&(struct search_options){
        .seed = 1, .strategy = strategy, .worker = worker, .workers = workers});
}

// The orders of the runs whose plans had exactly this many periods, parted by spaces.
static char *list_periods(struct model *model, struct search *search, unsigned periods) {
    GString *orders = g_string_new("");
    for (unsigned run = 0; run < 100; run++) {
        model_run(model, search);
        if (model->plan.share_count == periods)
            g_string_append_printf(orders, "%s%s", orders->len ? " " : "", model->order);
    }
    return g_string_free(orders, false);
}

static void assert_periods(bool are_twins, unsigned worker, unsigned workers, unsigned periods,
                           const char *expected) {
    struct model model = {.threads = 2, .writes = 3, .are_twins = are_twins};
    g_autoptr(Search) search = new_search("period", worker, workers);
    g_autofree char *orders = list_periods(&model, search, periods);
    assert_string_equal(orders, expected);
}

TEST(two_periods_cut_each_thread_at_each_key_point) {
    assert_periods(false, 0, 1, 2, "ABBBAA AABBBA AAABBB BAAABB BBAAAB BBBAAA");
}

TEST(periods_try_one_twin_first_and_the_other_later) {
    assert_periods(true, 0, 1, 2, "ABBBAA AABBBA AAABBB BAAABB BBAAAB BBBAAA");
}

TEST(workers_divide_the_periods) {
    assert_periods(false, 0, 2, 2, "ABBBAA AAABBB BBAAAB");
    assert_periods(false, 1, 2, 2, "AABBBA BAAABB BBBAAA");
}

// How many orders of two threads with three writes each have at most this many stretches.
static unsigned orders_within(unsigned stretches) {
    static const unsigned counts[] = {0, 0, 2, 6, 14, 18, 20};
    return counts[MIN(stretches, 6U)];
}

static void assert_claims_hold(bool are_twins) {
    struct model model = {.threads = 2, .writes = 3, .are_twins = are_twins};
    g_autoptr(Search) search = new_search("period", 0, 1);
    g_autoptr(GHashTable) orders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned run = 0; run < 1000; run++) {
        model_run(&model, search);
        if (model.plan.policy == POLICY_PERIODS)
            g_hash_table_add(orders, g_strdup(model.order));
        assert_true(g_hash_table_size(orders) >=
                    orders_within(search_progress(search).exhausted_periods));
    }
    assert_int_equal(search_progress(search).exhausted_periods, 12);
}

TEST(periods_reach_every_order_and_say_so_only_then) {
    assert_claims_hold(false);
    assert_claims_hold(true);
}

// How many of the ways in which two threads can stand were reached.
static unsigned count_states(const char *strategy, unsigned runs) {
    enum { WRITES = 24 };
    struct model model = {.threads = 2, .writes = WRITES};
    g_autoptr(Search) search = new_search(strategy, 0, 1);
    bool reached[WRITES + 1][WRITES + 1] = {0};
    unsigned count = 0;
    for (unsigned run = 0; run < runs; run++) {
        model_run(&model, search);
        unsigned done[2] = {0};
        for (const char *write = model.order; *write; write++) {
            done[*write - 'A']++;
            count += !reached[done[0]][done[1]];
            reached[done[0]][done[1]] = true;
        }
    }
    return count;
}

// A random walk runs one thread to its end before the other starts once in 2^24 runs.
TEST(states_reaches_every_state_where_a_random_walk_does_not) {
    assert_int_equal(count_states("states", 20000), 25 * 25 - 1);
    assert_true(count_states("random", 20000) < 25 * 25 - 1);
}

// One bit for each thread that `reverse` has cut into another's work; bit 0 stands for any thread.
static unsigned intruders(struct model model) {
    g_autoptr(Search) search = new_search("reverse", 0, 1);
    unsigned threads = 0;
    for (unsigned run = 0; run < 100; run++) {
        model_run(&model, search);
        for (unsigned i = 0; i < model.plan.breakpoint_count; i++)
            if (model.plan.breakpoints[i].flags & BREAKPOINT_LINGERS)
                threads |= 1U << model.plan.breakpoints[i].first.thread;
    }
    return threads;
}

TEST(reverse_names_an_intruder_only_among_twins) {
    assert_int_equal(intruders((struct model){.threads = 2, .writes = 3}), 1);
    assert_int_equal(intruders((struct model){.threads = 2, .writes = 3, .are_twins = true}),
                     1 << 1 | 1 << 2);
}

TEST(reverse_leaves_accesses_under_a_common_lock_alone) {
    assert_int_equal(intruders((struct model){.threads = 2, .writes = 3, .is_locked = true}), 0);
}

TEST(one_seed_gives_one_campaign) {
    struct model one = {.threads = 3, .writes = 4};
    struct model other = one;
    g_autoptr(Search) first = new_search(NULL, 0, 1);
    g_autoptr(Search) second = new_search(NULL, 0, 1);
    for (unsigned run = 0; run < 1000; run++) {
        model_run(&one, first);
        model_run(&other, second);
        assert_int_equal(one.plan.origin, other.plan.origin);
        assert_string_equal(one.order, other.order);
    }
}

TEST(no_strategy_of_the_mix_waits_long_for_a_run) {
    struct model model = {.threads = 3, .writes = 4};
    g_autoptr(Search) search = new_search(NULL, 0, 1);
    unsigned last_run = 0;
    for (unsigned run = 0; run < 400; run++) {
        model_run(&model, search);
        if (strcmp(search_origin_name(&model.plan), "surw") == 0)
            last_run = run;
        assert_in_range(run - last_run, 0, 16);
    }
}

// The strategies of the first plans, each once and parted by commas.
static void assert_mix(const char *names, unsigned runs, const char *expected) {
    struct model model = {.threads = 3, .writes = 4};
    g_autoptr(Search) search = new_search(names, 0, 1);
    g_autoptr(GPtrArray) origins = g_ptr_array_new();
    for (unsigned run = 0; run < runs; run++) {
        model_run(&model, search);
        char *origin = (char *)search_origin_name(&model.plan);
        if (!g_ptr_array_find(origins, origin, NULL))
            g_ptr_array_add(origins, origin);
    }
    g_ptr_array_add(origins, NULL);
    g_autofree char *found = g_strjoinv(",", (char **)origins->pdata);
    assert_string_equal(found, expected);
}

TEST(a_list_mixes_its_strategies_each_from_its_first_run) {
    assert_mix("pct,pos,period,pos", 24, "period,pos");
    assert_mix("pct,pos,period,pos", 100, "period,pos,pct");
    assert_mix("pla,pct", 10, "pct,pla");
}

TEST(a_list_with_an_unknown_or_empty_name_is_refused) {
    assert_true(search_check_strategy("pct,pos", NULL));
    for (const char *const *names = (const char *[]){"", ",", "pct,", "pct,best", NULL}; *names;
         names++)
        assert_false(search_check_strategy(*names, NULL));
}

static GBytes *learn(uint64_t *pairs) {
    struct model model = {.threads = 2, .writes = 3};
    g_autoptr(Search) search = new_search("random", 0, 1);
    for (unsigned run = 0; run < 200; run++)
        model_run(&model, search);
    *pairs = search_progress(search).pairs;
    return search_export(search);
}

TEST(a_saved_state_merges_whole_and_only_once) {
    uint64_t pairs = 0;
    g_autoptr(GBytes) saved = learn(&pairs);
    assert_int_equal(pairs, 3 * 3 + 2 + 2);
    g_autoptr(Search) search = new_search(NULL, 0, 1);
    for (unsigned time = 0; time < 2; time++) {
        assert_true(search_merge(search, saved, NULL));
        assert_int_equal(search_progress(search).pairs, pairs);
        g_autoptr(GBytes) again = search_export(search);
        assert_int_equal(g_bytes_get_size(again), g_bytes_get_size(saved));
    }
}

static void assert_refused(const uint8_t *bytes, size_t size, const char *cause) {
    g_autoptr(Search) search = new_search("random", 0, 1);
    g_autoptr(GBytes) damaged = g_bytes_new(bytes, size);
    g_autoptr(GError) error = NULL;
    assert_false(search_merge(search, damaged, &error));
    assert_non_null(strstr(error->message, cause));
    assert_int_equal(search_progress(search).pairs, 0);
}

TEST(a_cut_changed_or_later_state_is_refused_and_adds_nothing) {
    enum { FORMAT_START = 8, FORMAT_END = 16 };
    uint64_t pairs = 0;
    size_t size = 0;
    g_autofree uint8_t *bytes = g_bytes_unref_to_data(learn(&pairs), &size);
    for (size_t i = 0; i < size; i++) {
        assert_refused(bytes, i, "damaged");
        bytes[i] ^= 2;
        assert_refused(bytes, size, i >= FORMAT_START && i < FORMAT_END ? "later" : "damaged");
        bytes[i] ^= 2;
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_periods_cut_each_thread_at_each_key_point),
        cmocka_unit_test(periods_try_one_twin_first_and_the_other_later),
        cmocka_unit_test(workers_divide_the_periods),
        cmocka_unit_test(periods_reach_every_order_and_say_so_only_then),
        cmocka_unit_test(states_reaches_every_state_where_a_random_walk_does_not),
        cmocka_unit_test(reverse_names_an_intruder_only_among_twins),
        cmocka_unit_test(reverse_leaves_accesses_under_a_common_lock_alone),
        cmocka_unit_test(one_seed_gives_one_campaign),
        cmocka_unit_test(no_strategy_of_the_mix_waits_long_for_a_run),
        cmocka_unit_test(a_list_mixes_its_strategies_each_from_its_first_run),
        cmocka_unit_test(a_list_with_an_unknown_or_empty_name_is_refused),
        cmocka_unit_test(a_saved_state_merges_whole_and_only_once),
        cmocka_unit_test(a_cut_changed_or_later_state_is_refused_and_adds_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
