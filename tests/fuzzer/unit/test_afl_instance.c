// Drives the real afl-fuzz, mutator and bridge, with bitmaps made up from the entries.
#include "testing.h"

#include "common/base/files.h"
#include "common/format/channel.h"
#include "common/format/limit.h"
#include "common/format/plan_codec.h"
#include "fuzzer/afl/instance.h"
#include "fuzzer/output/folder.h"

struct fixture {
    char *directory;
    struct afl_instance *instance;
    struct plan plan;
    uint8_t bitmap[BITMAP_SIZE];
    unsigned plans, mutants;
    uint32_t deepest_parent;
};

// A plan's depth counts its generations.
static GBytes *plan_child(void *context, const struct plan *parent, GBytes *input, bool is_mutant) {
    struct fixture *fixture = context;
    fixture->deepest_parent = MAX(fixture->deepest_parent, parent->depth);
    fixture->mutants += is_mutant;
    plan_init(&fixture->plan, 0x9e3779b97f4a7c15ULL * ++fixture->plans);
    fixture->plan.depth = parent->depth + 1;
    return plan_pack(&fixture->plan, input);
}

static struct fixture *start(const GPtrArray *inputs, const GPtrArray *tokens) {
    struct fixture *fixture = g_new0(struct fixture, 1);
    fixture->directory = g_dir_make_tmp("conzz afl, a:b-XXXXXX", NULL);
    g_autofree char *program = g_find_program_in_path("afl-fuzz");
    assert_non_null(program);
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    struct afl_settings settings = {.program = program,
                                    .directory = fixture->directory,
                                    .seed = 2,
                                    .inputs = inputs,
                                    .tokens = tokens ? tokens : none};
    fixture->instance = afl_instance_start(&settings, plan_child, fixture, NULL);
    assert_non_null(fixture->instance);
    return fixture;
}

static void finish(struct fixture *fixture) {
    afl_instance_free(fixture->instance);
    assert_true(tree_remove(fixture->directory, NULL));
    g_free(fixture->directory);
    g_free(fixture);
}

// Returns the entry's input, and leaves its plan in the fixture.
static GBytes *next_input(struct fixture *fixture, bool *is_planned) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) entry = NULL;
    while (!entry && !error)
        entry = afl_instance_next(fixture->instance, is_planned, &error);
    if (error)
        fail_msg("afl-fuzz ended: %s", error->message);
    bool intact = false;
    GBytes *input = plan_unpack(entry, &fixture->plan, &intact);
    assert_true(intact);
    return input;
}

static void answer(struct fixture *fixture, size_t covered) {
    fixture->bitmap[covered] = 1;
    afl_instance_answer(fixture->instance, fixture->bitmap);
    fixture->bitmap[covered] = 0;
}

TEST(the_bitmap_decides_which_plans_breed_and_calibration_is_free) {
    struct fixture *fixture = start(NULL, NULL);
    unsigned unplanned = 0;
    for (int run = 0; run < 20000 && fixture->deepest_parent < 5; run++) {
        bool is_planned = false;
        g_autoptr(GBytes) input = next_input(fixture, &is_planned);
        assert_int_equal(g_bytes_get_size(input), 0);
        unplanned += !is_planned;
        answer(fixture, fixture->plan.depth);
    }
    assert_int_equal(fixture->deepest_parent, 5);
    assert_int_equal(unplanned, 1); // The seed.
    finish(fixture);
}

TEST(afl_mutates_inputs_with_the_dictionary_and_entries_stay_whole) {
    g_autoptr(GPtrArray) inputs = new_bytes_array(), tokens = new_bytes_array();
    g_ptr_array_add(inputs, bytes_of("a plain request that is long enough to be hit"));
    g_ptr_array_add(tokens, bytes_of("\"SESAME\""));
    struct fixture *fixture = start(inputs, tokens);
    bool has_token = false;
    for (int run = 0; run < 50000 && !(has_token && fixture->mutants); run++) {
        bool is_planned = false;
        g_autoptr(GBytes) input = next_input(fixture, &is_planned);
        has_token |= has_bytes(input, "\"SESAME\"");
        answer(fixture, 0);
    }
    assert_true(has_token);
    assert_true(fixture->mutants > 0);
    finish(fixture);
}

TEST(the_queue_is_bounded) {
    struct fixture *fixture = start(NULL, NULL);
    for (size_t run = 0; run < 3000; run++) {
        bool is_planned = false;
        g_bytes_unref(next_input(fixture, &is_planned));
        answer(fixture, BITMAP_PAIRS_START + run);
    }
    g_autofree char *queue = g_build_filename(fixture->directory, "default", "queue", NULL);
    g_autoptr(GPtrArray) entries = directory_paths(queue);
    assert_in_range(entries->len, 2048, 2048 + 64);
    uint64_t reached[LIMIT_COUNT] = {0};
    limits_collect(reached);
    assert_int_equal(reached[LIMIT_AFL_QUEUE], 1);
    finish(fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_bitmap_decides_which_plans_breed_and_calibration_is_free),
        cmocka_unit_test(afl_mutates_inputs_with_the_dictionary_and_entries_stay_whole),
        cmocka_unit_test(the_queue_is_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
