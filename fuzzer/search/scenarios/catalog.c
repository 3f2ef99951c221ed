#include "fuzzer/search/scenarios/catalog.h"

#include <string.h>

enum {
    NARROW_VALUES = 64,
    GUESSED_ARGUMENTS = 2, // For an operation that has always blocked.
    REUSE_TRIES = 3,
};

void catalog_init(struct catalog *catalog, const struct scenario_operations *operations) {
    *catalog = (struct catalog){.operations = *operations, .names = g_string_chunk_new(256)};
    for (unsigned i = 0; i < operations->count; i++) {
        struct scenario_operation *operation = &catalog->operations.items[i];
        operation->name = g_string_chunk_insert(catalog->names, operation->name);
        operation->file = "";
    }
}

void catalog_clear(struct catalog *catalog) { g_string_chunk_free(catalog->names); }

// One less than the number of its values.
static uint64_t span_of(struct range range) { return (uint64_t)range.high - (uint64_t)range.low; }

static void learn_result(struct signature *signature, const struct past_call *call) {
    if (call->returned == CALL_PENDING || call->result == SCENARIO_ANY ||
        call->result == SCENARIO_NO_EFFECT)
        return;
    if (!signature->has_result)
        signature->first_result = call->result;
    signature->has_result = true;
    signature->is_revealing |= call->result != signature->first_result;
}

void catalog_learn(struct catalog *catalog, const struct call_history *history) {
    for (const struct past_call *call = history->calls; call < history->calls + history->count;
         call++) {
        struct signature *signature = &catalog->signatures[call->made->call.operation];
        signature->is_known |= call->returned != CALL_PENDING || call->chosen_count;
        learn_result(signature, call);
        for (unsigned i = 0; i < call->chosen_count; i++) {
            struct range *range = &signature->ranges[i];
            struct range seen = {call->chosen[i]->low, call->chosen[i]->high};
            *range = i < signature->count
                         ? (struct range){MIN(range->low, seen.low), MAX(range->high, seen.high)}
                         : seen;
            catalog->has_wide_range |= span_of(*range) >= NARROW_VALUES;
        }
        signature->count = MAX(signature->count, call->chosen_count);
    }
}

static struct range range_of(const struct catalog *catalog, unsigned operation, unsigned index) {
    const struct signature *signature = &catalog->signatures[operation];
    return index < signature->count ? signature->ranges[index] : (struct range){0, NARROW_VALUES};
}

static unsigned argument_count(const struct catalog *catalog, unsigned operation) {
    const struct signature *signature = &catalog->signatures[operation];
    return signature->is_known ? signature->count : GUESSED_ARGUMENTS;
}

// In a wide range, every scale of distance from an end or from 0 is as likely.
static int64_t draw_value(struct rng *rng, struct range range) {
    uint64_t span = span_of(range), bits = rng_next(rng);
    uint64_t offset = span == UINT64_MAX ? bits : bits % (span + 1);
    if (span < NARROW_VALUES || rng_one_in(rng, 2))
        return (int64_t)((uint64_t)range.low + offset);
    offset >>= rng_below(rng, g_bit_storage(span));
    uint64_t ends[] = {(uint64_t)range.low + offset, (uint64_t)range.high - offset, offset};
    return scenario_fit((int64_t)ends[rng_below(rng, G_N_ELEMENTS(ends))], range.low, range.high);
}

static bool is_same_range(struct range one, struct range other) {
    return one.low == other.low && one.high == other.high;
}

bool catalog_share_argument(const struct catalog *catalog, const struct scenario_call *from,
                            unsigned index, struct scenario_call *to) {
    for (unsigned own = 0; index < from->argument_count && own < to->argument_count; own++)
        if (is_same_range(range_of(catalog, to->operation, own),
                          range_of(catalog, from->operation, index))) {
            to->arguments[own] = from->arguments[index];
            return true;
        }
    return false;
}

int64_t catalog_draw_argument(const struct catalog *catalog, struct rng *rng,
                              const struct scenario *scenario, const struct scenario_call *call,
                              unsigned index) {
    struct range range = range_of(catalog, call->operation, index);
    for (unsigned left = scenario->count && rng_one_in(rng, 2) ? REUSE_TRIES : 0; left; left--) {
        const struct scenario_call *other = &scenario->calls[rng_below(rng, scenario->count)];
        unsigned place = rng_below(rng, other->argument_count);
        if (other->argument_count &&
            is_same_range(range_of(catalog, other->operation, place), range))
            return other->arguments[place];
    }
    return draw_value(rng, range);
}

void catalog_draw_arguments(const struct catalog *catalog, struct rng *rng,
                            const struct scenario *scenario, struct scenario_call *call) {
    struct scenario_call drawn = {.operation = call->operation, .lane = call->lane};
    for (unsigned count = argument_count(catalog, call->operation); drawn.argument_count < count;
         drawn.argument_count++)
        drawn.arguments[drawn.argument_count] =
            catalog_draw_argument(catalog, rng, scenario, &drawn, drawn.argument_count);
    *call = drawn;
}

void catalog_place(const struct catalog *catalog, struct scenario_call *call, unsigned lane) {
    const struct scenario_operation *operation = &catalog->operations.items[call->operation];
    call->lane = (uint8_t)(operation_suits_lane(operation, lane) ? lane : operation->thread);
}

struct scenario_call catalog_draw_call(const struct catalog *catalog, struct rng *rng,
                                       const struct scenario *scenario, unsigned lane) {
    struct scenario_call call = {.operation = (uint16_t)rng_below(rng, catalog->operations.count)};
    catalog_place(catalog, &call, lane);
    catalog_draw_arguments(catalog, rng, scenario, &call);
    return call;
}

static unsigned width_of(struct range range) { return (g_bit_storage(span_of(range)) + 7) / 8; }

GBytes *catalog_encode(const struct catalog *catalog, const struct scenario *scenario) {
    GByteArray *bytes = g_byte_array_new();
    for (const struct scenario_call *call = scenario->calls;
         call < scenario->calls + scenario->count; call++) {
        g_byte_array_append(bytes, (const guint8[]){call->lane, (guint8)call->operation}, 2);
        for (unsigned i = 0; i < argument_count(catalog, call->operation); i++) {
            struct range range = range_of(catalog, call->operation, i);
            uint64_t offset = GUINT64_TO_LE((uint64_t)call->arguments[i] - (uint64_t)range.low);
            g_byte_array_append(bytes, (const guint8 *)&offset, width_of(range));
        }
    }
    return g_byte_array_free_to_bytes(bytes);
}

void catalog_decode(const struct catalog *catalog, GBytes *bytes, struct scenario *scenario) {
    size_t size, at = 0;
    const uint8_t *data = g_bytes_get_data(bytes, &size);
    for (scenario->count = 0; at + 2 <= size && scenario->count < SCENARIO_MOST_CALLS;) {
        struct scenario_call *call = &scenario->calls[scenario->count++];
        *call = (struct scenario_call){.operation =
                                           (uint16_t)(data[at + 1] % catalog->operations.count)};
        catalog_place(catalog, call, data[at] % LANE_COUNT);
        at += 2;
        while (call->argument_count < argument_count(catalog, call->operation)) {
            struct range range = range_of(catalog, call->operation, call->argument_count);
            size_t width = MIN(width_of(range), size - at);
            uint64_t offset = 0;
            memcpy(&offset, data + at, width);
            at += width;
            offset = GUINT64_FROM_LE(offset);
            offset = span_of(range) == UINT64_MAX ? offset : offset % (span_of(range) + 1);
            call->arguments[call->argument_count++] = (int64_t)((uint64_t)range.low + offset);
        }
    }
}
