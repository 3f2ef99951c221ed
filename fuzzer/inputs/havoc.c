#include "fuzzer/inputs/havoc.h"

#include <string.h>

enum {
    // Up to 8 edits, not AFL's 128: a mutant must still get as far as its threads.
    MAX_STACK_LOG2 = 3,
    MAX_STEP = 35,       // AFL's ARITH_MAX.
    MAX_BLOCK_LOG2 = 10, // A quarter of the size that any input may grow to.
};

// Only those that insert are given an empty input.
typedef void edit(const struct havoc *havoc, GString *input);

static size_t below(const struct havoc *havoc, size_t bound) {
    return rng_below(havoc->rng, (uint32_t)bound);
}

static char *any_byte(const struct havoc *havoc, GString *input) {
    return &input->str[below(havoc, input->len)];
}

// From 1 to `limit`, and mostly short.
static size_t block_size(const struct havoc *havoc, size_t limit) {
    size_t scale = (size_t)1 << below(havoc, MAX_BLOCK_LOG2 + 1);
    return 1 + below(havoc, MIN(scale, limit));
}

static void insert(const struct havoc *havoc, GString *input, const void *bytes, size_t size) {
    if (input->len + size <= havoc->max_size)
        g_string_insert_len(input, (gssize)below(havoc, input->len + 1), bytes, (gssize)size);
}

// Inserts the bytes somewhere, or writes them over others.
static void place(const struct havoc *havoc, GString *input, const void *bytes, size_t size) {
    if (size <= input->len && rng_one_in(havoc->rng, 2))
        memmove(input->str + below(havoc, input->len - size + 1), bytes, size);
    else
        insert(havoc, input, bytes, size);
}

static void place_block(const struct havoc *havoc, GString *input, const char *from, size_t size) {
    if (size == 0)
        return;
    size_t block = block_size(havoc, size);
    place(havoc, input, from + below(havoc, size - block + 1), block);
}

static void flip_bit(const struct havoc *havoc, GString *input) {
    char *byte = any_byte(havoc, input);
    *byte = (char)(*byte ^ (1 << below(havoc, 8)));
}

static void set_byte(const struct havoc *havoc, GString *input) {
    char *byte = any_byte(havoc, input);
    *byte = (char)below(havoc, 256);
}

static void step_byte(const struct havoc *havoc, GString *input) {
    char *byte = any_byte(havoc, input);
    *byte = (char)(*byte + (int)below(havoc, 2 * MAX_STEP + 1) - MAX_STEP);
}

static void insert_byte(const struct havoc *havoc, GString *input) {
    char byte = (char)below(havoc, 256);
    insert(havoc, input, &byte, 1);
}

// Writes a number next to a power of two, or its negation, in either byte order.
static void set_boundary(const struct havoc *havoc, GString *input) {
    size_t width = (size_t)1 << below(havoc, 4);
    if (width > input->len)
        return;
    uint64_t value = (uint64_t)1 << below(havoc, 8 * width);
    value += below(havoc, 3) - 1;
    if (rng_one_in(havoc->rng, 4))
        value = -value;
    bool is_big_endian = rng_one_in(havoc->rng, 2);
    char *bytes = input->str + below(havoc, input->len - width + 1);
    for (size_t i = 0; i < width; i++)
        bytes[is_big_endian ? width - 1 - i : i] = (char)(value >> (8 * i));
}

static void erase_block(const struct havoc *havoc, GString *input) {
    size_t block = block_size(havoc, input->len);
    g_string_erase(input, (gssize)below(havoc, input->len - block + 1), (gssize)block);
}

static void repeat_block(const struct havoc *havoc, GString *input) {
    place_block(havoc, input, input->str, input->len);
}

static void splice_donor(const struct havoc *havoc, GString *input) {
    place_block(havoc, input, g_bytes_get_data(havoc->donor, NULL), g_bytes_get_size(havoc->donor));
}

static void place_token(const struct havoc *havoc, GString *input) {
    GBytes *token = havoc->tokens->pdata[below(havoc, havoc->tokens->len)];
    place(havoc, input, g_bytes_get_data(token, NULL), g_bytes_get_size(token));
}

static edit *choose_edit(const struct havoc *havoc, const GString *input) {
    static edit *const edits[] = {flip_bit,     set_byte,    step_byte,    insert_byte,
                                  set_boundary, erase_block, repeat_block, splice_donor};
    if (havoc->tokens->len && rng_one_in(havoc->rng, 4))
        return place_token;
    return input->len ? edits[below(havoc, G_N_ELEMENTS(edits))] : insert_byte;
}

GBytes *havoc_mutate(const struct havoc *havoc, GBytes *input) {
    GString *copy =
        g_string_new_len(g_bytes_get_data(input, NULL), (gssize)g_bytes_get_size(input));
    for (unsigned left = 1U << below(havoc, MAX_STACK_LOG2 + 1); left > 0; left--)
        choose_edit(havoc, copy)(havoc, copy);
    return g_string_free_to_bytes(copy);
}
