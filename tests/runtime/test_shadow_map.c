// runtime/observers/races/shadow_map.h against a plain array, over addresses both close and far
// apart.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "common/format/rng.h"
#include "runtime/observers/races/shadow_map.h"

enum { WORDS = 600, ROUNDS = 6000 };

static struct rng rng = {1};
static uintptr_t addresses[WORDS];
static uint64_t expected[WORDS];

void *arena_keep(size_t size) { return calloc(1, size); }

// In rising order, with gaps from one word to gigabytes.
static void choose_addresses(void) {
    uintptr_t address = 0;
    for (size_t i = 0; i < WORDS; i++) {
        addresses[i] = address;
        address += WORD_BYTES * (1 + rng_next(&rng) % (1ULL << rng_below(&rng, 32)));
    }
}

static void clear_some(void) {
    size_t first = rng_below(&rng, WORDS), count = rng_below(&rng, 1U << rng_below(&rng, 8));
    uintptr_t end = first + count < WORDS ? addresses[first + count] : 1ULL << 47;
    shadow_map_clear(addresses[first], end);
    for (size_t i = first; i < first + count && i < WORDS; i++)
        expected[i] = 0;
}

static void words_keep_their_cells_until_cleared(__attribute__((unused)) void **state) {
    choose_addresses();
    for (uint64_t round = 1; round <= ROUNDS; round++) {
        size_t word = rng_below(&rng, WORDS);
        if (rng_one_in(&rng, 16))
            clear_some();
        else
            shadow_map_make(addresses[word])->cells[0] = expected[word] = round;
        for (size_t i = 0; i < WORDS; i++) {
            const struct word_cells *found = shadow_map_find(addresses[i] + round % WORD_BYTES);
            assert_int_equal(found ? found->cells[0] : 0, expected[i]);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(words_keep_their_cells_until_cleared)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
