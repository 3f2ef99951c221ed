// The hooks before comparisons, which list those that an input has failed.
#include <string.h>

#include "runtime/arch/address.h"
#include "runtime/base/mix.h"
#include "runtime/core/turn.h"
#include "runtime/log/trace_writer.h"

enum { MOST_LISTED = 4096, LISTED_PER_PLACE = 32 };

#define PLACE ((uintptr_t)__builtin_return_address(0))

static struct {
    struct table visits, counts; // By place.
    struct table listed;
} comparisons;

static uint32_t visit(uintptr_t place) {
    return (uint32_t)table_slot(&comparisons.visits, place)->number++;
}

static void list(const struct trace_comparison *comparison) {
    if (comparisons.listed.count >= MOST_LISTED || !trace_has_room() ||
        (comparison->sizes[0] == comparison->sizes[1] &&
         memcmp(comparison->sides[0], comparison->sides[1], COMPARED_BYTES) == 0))
        return;
    uint64_t words[sizeof comparison->sides / sizeof(uint64_t)], key = comparison->place;
    memcpy(words, comparison->sides, sizeof words);
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        key = mix(key, words[i]);
    uint64_t *count = &table_slot(&comparisons.counts, comparison->place)->number;
    if (*count >= LISTED_PER_PLACE || !table_add(&comparisons.listed, key))
        return;
    ++*count;
    trace_write(TRACE_COMPARISON, comparison, sizeof *comparison);
}

static void list_numbers(uint64_t place, uint32_t visit, uint64_t left, uint64_t right,
                         uint32_t size) {
    struct trace_comparison comparison = {
        place, visit, {(uint8_t)size, (uint8_t)size}, .is_number = true};
    memcpy(comparison.sides[0], &left, sizeof left);
    memcpy(comparison.sides[1], &right, sizeof right);
    list(&comparison);
}

void __conzz_compare(uint64_t left, uint64_t right, uint32_t size) {
    struct task *self = runtime_enter();
    if (!self)
        return;
    list_numbers(PLACE, visit(PLACE), left, right, size);
    runtime_leave_quietly(self);
}

// Each case is a place of its own. A few values are enough to replace.
void __conzz_compare_cases(uint64_t value, const uint64_t *cases, uint32_t count, uint32_t size) {
    enum { VALUES_PER_SWITCH = 4 };
    struct task *self = runtime_enter();
    if (!self)
        return;
    if (table_add(&comparisons.visits, mix(PLACE, value)) && visit(PLACE) < VALUES_PER_SWITCH)
        for (uint32_t i = 0; i < count; i++)
            list_numbers(mix(PLACE, i), 0, value, cases[i], size);
    runtime_leave_quietly(self);
}

// A text that a call stops comparing may have no end, so no page is entered that it would not read.
static uint8_t copy_side(uint8_t *to, const char *from, size_t limit, bool is_text) {
    size_t in_page = PAGE_BYTES - (uintptr_t)from % PAGE_BYTES;
    uint8_t size = 0;
    for (; size < limit && size < COMPARED_BYTES && size < in_page && (!is_text || from[size]);
         size++)
        to[size] = (uint8_t)from[size];
    return size;
}

void __conzz_compare_bytes(const char *left, const char *right, size_t limit, uint32_t is_text) {
    struct task *self = left && right ? runtime_enter() : NULL;
    if (!self)
        return;
    struct trace_comparison comparison = {.place = PLACE, .visit = visit(PLACE)};
    comparison.sizes[0] = copy_side(comparison.sides[0], left, limit, is_text);
    comparison.sizes[1] = copy_side(comparison.sides[1], right, limit, is_text);
    list(&comparison);
    runtime_leave_quietly(self);
}
