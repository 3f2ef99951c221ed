// The search's own tables and bitmap scan, against plain versions of each.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "common/format/rng.h"
#include "fuzzer/search/knowledge/bitmap.h"
#include "fuzzer/search/knowledge/key_table.h"

#define TEST(name) static void name(G_GNUC_UNUSED void **state)

// Keys differ only in their low bits, as addresses do, or only in their high ones. One is 0.
TEST(a_map_counts_as_an_array_does_while_it_grows_and_is_emptied) {
    enum { KEYS = 5000 };
    struct rng rng = {1};
    g_auto(KeyMap) map = {0};
    for (unsigned round = 0; round < 24; round++) {
        unsigned shift = round % 2 ? 3 : 50;
        uint32_t used = round % 3 ? 1 + rng_below(&rng, 8) : KEYS;
        uint64_t counts[KEYS] = {0};
        uint32_t distinct = 0;
        for (uint32_t i = 0; i < 2 * used; i++) {
            uint64_t number = rng_below(&rng, used);
            distinct += !counts[number]++;
            key_map_at(&map, number << shift)->number++;
        }
        assert_int_equal(map.set.count, distinct);
        for (uint64_t number = 0; number < KEYS; number++) {
            assert_int_equal(key_map_get(&map, number << shift).number, counts[number]);
            assert_int_equal(key_set_has(&map.set, number << shift), counts[number] > 0);
        }
        key_map_empty(&map);
    }
}

TEST(a_set_drops_just_the_matching_keys) {
    g_auto(KeySet) set = {0};
    key_set_drop_matching(&set, 3);
    for (uint64_t key = 1; key <= 1000; key++)
        assert_true(key_set_add(&set, key));
    key_set_drop_matching(&set, 3);
    assert_int_equal(set.count, 250);
    for (uint64_t key = 1; key <= 1000; key++)
        assert_int_equal(key_set_add(&set, key), key % 4 != 0);
}

TEST(both_bitmap_scans_find_each_new_bit_once_at_any_alignment) {
    enum { SIZE = 8 * BITMAP_BLOCK, OFFSETS = 32 };
    struct rng rng = {1};
    uint8_t expected[SIZE] = {0}, fastest[SIZE] = {0}, portable[SIZE] = {0};
    for (unsigned round = 0; round < 4000; round++) {
        uint8_t room[SIZE + OFFSETS] = {0};
        uint8_t *taken = room + round % OFFSETS;
        for (unsigned bits = rng_below(&rng, 12); bits > 0; bits--)
            taken[rng_below(&rng, SIZE)] |= (uint8_t)(1U << rng_below(&rng, 8));
        unsigned news = 0;
        for (size_t i = 0; i < SIZE; i++) {
            news += (unsigned)__builtin_popcount(taken[i] & ~(unsigned)expected[i]);
            expected[i] |= taken[i];
        }
        assert_int_equal(bitmap_absorb(fastest, taken, SIZE), news);
        assert_int_equal(bitmap_absorb_portably(portable, taken, SIZE), news);
    }
    assert_memory_equal(fastest, expected, SIZE);
    assert_memory_equal(portable, expected, SIZE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_map_counts_as_an_array_does_while_it_grows_and_is_emptied),
        cmocka_unit_test(a_set_drops_just_the_matching_keys),
        cmocka_unit_test(both_bitmap_scans_find_each_new_bit_once_at_any_alignment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
