// The vector and the scalar forms of runtime/observers/races/scan.h must give the same answers.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "common/format/rng.h"
#include "runtime/observers/races/scan.h"

enum { ROUNDS = 20000, LONGEST = 41 };

static struct rng rng = {1};

// Few segments, so that empty cells and ties are common.
static uint64_t random_cell(void) {
    uint64_t segment = rng_one_in(&rng, 8) ? (1U << 22) - 2 : rng_below(&rng, 4);
    return rng_next(&rng) << 32 | segment << CELL_SEGMENT_SHIFT |
           rng_below(&rng, 1U << CELL_SEGMENT_SHIFT);
}

static void need_vectors(void) {
    scan_init();
    if (!scan_uses_vectors)
        skip();
}

static void spill_sets_are_scanned_alike(__attribute__((unused)) void **state) {
    need_vectors();
    for (int round = 0; round < ROUNDS; round++) {
        struct spill_set set = {.word = rng_next(&rng)};
        for (int i = 0; i < SPILL_CELLS; i++)
            set.cells[i] = random_cell();
        uint32_t bytes = 1U << rng_below(&rng, 8);
        bytes |= 1U << rng_below(&rng, 8);
        scan_uses_vectors = true;
        unsigned touching = scan_touching(&set, bytes), oldest = scan_oldest(&set);
        scan_uses_vectors = false;
        assert_int_equal(touching, scan_touching(&set, bytes));
        assert_int_equal(oldest, scan_oldest(&set));
    }
}

static void replacing_stops_at_the_first_difference(__attribute__((unused)) void **state) {
    need_vectors();
    for (int round = 0; round < ROUNDS; round++) {
        struct word_cells before = {{random_cell(), random_cell()}}, words[LONGEST];
        struct word_cells after = {{~before.cells[0], random_cell()}}, expected[LONGEST];
        size_t count = rng_below(&rng, LONGEST), odd = rng_below(&rng, LONGEST);
        size_t equal = odd < count ? odd : count;
        for (size_t i = 0; i < LONGEST; i++)
            words[i] = before;
        words[odd].cells[rng_below(&rng, 2)] ^= 1ULL << rng_below(&rng, 64);
        for (size_t i = 0; i < LONGEST; i++)
            expected[i] = i < equal ? after : words[i];
        scan_uses_vectors = round % 2;
        assert_int_equal(scan_replace(words, count, &before, &after), equal);
        assert_memory_equal(words, expected, sizeof words);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(spill_sets_are_scanned_alike),
                                       cmocka_unit_test(replacing_stops_at_the_first_difference)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
