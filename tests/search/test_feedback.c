// What strategies make of the runs that they are shown, which `random` ignores. The runs are made
// up.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "common/format/trace_builder.h"
#include "fuzzer/search/search.h"

#define TEST(name) static void name(G_GNUC_UNUSED void **state)
#define APPEND(trace, type, body, ...)                                                             \
    trace_append(trace, type, &(struct body){__VA_ARGS__}, sizeof(struct body))

enum { STEPS = 100, PLACE = 0x1000 };

typedef struct search Search;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Search, search_free)

static struct plan plan;
static uint8_t bitmap[BITMAP_SIZE];

static struct search *new_search(const char *strategy) {
    memset(bitmap, 0, sizeof bitmap);
    return search_new(&(struct search_options){.seed = 1, .strategy = strategy});
}

// Shows the search this trace and one-letter input as the run of its next plan. Returns the input
// that the plan asked for, or '-'.
static char show(struct search *search, char letter, GByteArray *trace) {
    g_autoptr(GBytes) wanted = search_next(search, NULL, &plan);
    g_autoptr(GBytes) input = g_bytes_new(&letter, 1);
    search_observe(
        search, &(struct run_request){.plan = &plan, .input = input},
        &(struct run){
            .trace = trace->data, .trace_size = trace->len, .bitmap = bitmap, .steps = STEPS});
    return *(const char *)(wanted ? g_bytes_get_data(wanted, NULL) : "-");
}

// The reads-from pairs numbered from 1 to `count`, each on its own object.
static void add_pairs(GByteArray *trace, uint64_t count) {
    for (uint64_t pair = 1; pair <= count; pair++) {
        APPEND(trace, TRACE_EVENT, trace_event, .thread = 1, .site = 2 * pair, .object = pair,
               .operation = OP_WRITE);
        APPEND(trace, TRACE_EVENT, trace_event, .thread = 2, .site = 2 * pair + 1, .object = pair,
               .operation = OP_READ);
    }
}

// Input 'r' once shows one pair more than 'c', whose pairs every later run shows twice over.
// Returns how many of 100 plans start from 'r'.
static unsigned count_rare_plans(const char *strategy, uint64_t pairs) {
    g_autoptr(Search) search = new_search(strategy);
    g_autoptr(GByteArray) common = g_byte_array_new();
    g_autoptr(GByteArray) repeated = g_byte_array_new();
    g_autoptr(GByteArray) rare = g_byte_array_new();
    add_pairs(common, pairs);
    add_pairs(repeated, pairs);
    add_pairs(repeated, pairs);
    add_pairs(rare, pairs + 1);
    show(search, 'c', common);
    show(search, 'r', rare);
    show(search, 'c', repeated);
    unsigned count = 0;
    for (unsigned run = 0; run < 100; run++)
        count += show(search, 'c', repeated) == 'r';
    return count;
}

TEST(rff_mutates_only_the_rare_behaviour_however_many_pairs_there_are) {
    assert_int_equal(count_rare_plans("rff", 3), 100);
    assert_int_equal(count_rare_plans("rff", 1000), 100);
    assert_int_equal(count_rare_plans("random", 3), 0);
}

// The inputs that eight plans ask for after input 'f' has covered a new alias pair.
static void assert_inputs_after_alias(const char *strategy, const char *expected) {
    g_autoptr(Search) search = new_search(strategy);
    g_autoptr(GByteArray) trace = g_byte_array_new();
    bitmap[BITMAP_ALIASES_START] = 1;
    show(search, 'f', trace);
    char inputs[9] = "";
    for (unsigned run = 0; run < 8; run++)
        inputs[run] = show(search, 'x', trace);
    assert_string_equal(inputs, expected);
}

TEST(krace_stays_for_a_while_with_an_input_that_covered_an_alias_pair) {
    assert_inputs_after_alias("krace", "fffff---");
    assert_inputs_after_alias("random", "--------");
}

// In four runs thread 1 writes a place under lock 1. In `samples` of the next four, with another
// input, thread 2 writes it under `locks`. No run shows both.
static uint64_t count_predictions(const char *strategy, uint64_t locks, unsigned samples) {
    g_autoptr(Search) search = new_search(strategy);
    for (unsigned run = 0; run < 8; run++) {
        uint64_t thread = 1 + run / 4;
        g_autoptr(GByteArray) trace = g_byte_array_new();
        if (run < 4 + samples)
            APPEND(trace, TRACE_ACCESS, trace_shared_access,
                   .access = {.site = thread,
                              .thread = thread,
                              .line_key = thread,
                              .operation = OP_WRITE},
                   .place = PLACE, .locks = thread == 1 ? 1 : locks);
        show(search, thread == 1 ? 'a' : 'b', trace);
    }
    return search_progress(search).candidates;
}

TEST(pla_predicts_a_race_between_the_stable_accesses_of_two_inputs) {
    assert_int_equal(count_predictions("pla", 2, 2), 1);
    assert_int_equal(count_predictions("pla", 2, 1), 0);
    assert_int_equal(count_predictions("pla", 1, 4), 0);
    assert_int_equal(count_predictions("random", 2, 4), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rff_mutates_only_the_rare_behaviour_however_many_pairs_there_are),
        cmocka_unit_test(krace_stays_for_a_while_with_an_input_that_covered_an_alias_pair),
        cmocka_unit_test(pla_predicts_a_race_between_the_stable_accesses_of_two_inputs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
