#include "fuzzer/inputs/comparisons.h"

#include <inttypes.h>
#include <string.h>

#include "common/format/hash.h"
#include "common/format/trace_reader.h"
#include "fuzzer/search/knowledge/key_table.h"

enum {
    MOST_WAITING_INPUTS = 1024,
    MOST_EDITS = 256,     // Of one input.
    PLACES_PER_VALUE = 8, // A lone byte stands all over an input.
    // Of putting one value where one comparison wants it, in all inputs. Each input gets half of
    // what is left, so that the later ones have some.
    TRIES_PER_WISH = 32,
};

struct value {
    uint8_t bytes[COMPARED_BYTES];
    size_t size;
};

struct edit {
    size_t offset, old_size;
    struct value value;
    uint64_t place; // Of the comparison that it is to pass,
    uint32_t visit; // as is this.
};

struct comparisons {
    GQueue inputs;        // Of GBytes that are yet to be listed, the newest first.
    GBytes *base;         // The input that `edits` are for.
    GArray *edits;        // The next one last.
    struct key_map tries; // By wish.

    // The run in hand. Without `is_edited`, it lists its input.
    GBytes *input;
    struct edit edit;
    bool is_edited;
    GBytes *sequel; // An input that goes on where its edit has got to, or NULL.
};

struct comparisons *comparisons_new(void) {
    struct comparisons *comparisons = g_new0(struct comparisons, 1);
    comparisons->edits = g_array_new(false, false, sizeof(struct edit));
    return comparisons;
}

void comparisons_free(struct comparisons *comparisons) {
    g_queue_clear_full(&comparisons->inputs, (GDestroyNotify)g_bytes_unref);
    g_bytes_unref(comparisons->base);
    g_bytes_unref(comparisons->input);
    g_bytes_unref(comparisons->sequel);
    g_array_unref(comparisons->edits);
    key_map_clear(&comparisons->tries);
    g_free(comparisons);
}

void comparisons_add_input(struct comparisons *comparisons, GBytes *input) {
    g_queue_push_head(&comparisons->inputs, g_bytes_ref(input));
    if (comparisons->inputs.length > MOST_WAITING_INPUTS)
        g_bytes_unref(g_queue_pop_tail(&comparisons->inputs));
}

static GBytes *apply(GBytes *input, const struct edit *edit) {
    GString *text =
        g_string_new_len(g_bytes_get_data(input, NULL), (gssize)g_bytes_get_size(input));
    g_string_erase(text, (gssize)edit->offset, (gssize)edit->old_size);
    g_string_insert_len(text, (gssize)edit->offset, (const char *)edit->value.bytes,
                        (gssize)edit->value.size);
    return g_string_free_to_bytes(text);
}

GBytes *comparisons_next(struct comparisons *comparisons) {
    GArray *edits = comparisons->edits;
    g_bytes_unref(comparisons->input);
    comparisons->is_edited = comparisons->sequel || edits->len;
    if (comparisons->sequel) {
        comparisons->input = g_steal_pointer(&comparisons->sequel);
    } else if (edits->len) {
        comparisons->edit = g_array_index(edits, struct edit, edits->len - 1);
        g_array_set_size(edits, edits->len - 1);
        comparisons->input = apply(comparisons->base, &comparisons->edit);
    } else {
        comparisons->input = g_queue_pop_head(&comparisons->inputs);
    }
    return comparisons->input ? g_bytes_ref(comparisons->input) : NULL;
}

enum encoding { AS_COMPARED, REVERSED, DECIMAL, ENCODING_COUNT };

// A program widens what it has read before it compares it. This is what both numbers need.
static size_t narrowest_size(const struct trace_comparison *comparison) {
    size_t size = comparison->sizes[0];
    for (; size > 1; size--) {
        for (unsigned side = 0; side < 2; side++) {
            const uint8_t *top = &comparison->sides[side][size - 1];
            if (*top != 0 && !(*top == UINT8_MAX && top[-1] > INT8_MAX))
                return size;
        }
    }
    return size;
}

static struct value encode(const struct trace_comparison *comparison, unsigned side,
                           enum encoding encoding) {
    struct value value = {.size = comparison->is_number ? narrowest_size(comparison)
                                                        : comparison->sizes[side]};
    const uint8_t *bytes = comparison->sides[side];
    for (size_t i = 0; i < value.size; i++)
        value.bytes[i] = bytes[encoding == REVERSED ? value.size - 1 - i : i];
    if (encoding == DECIMAL) {
        int64_t number = 0;
        memcpy(&number, bytes, comparison->sizes[side]);
        number = comparison->sizes[side] == sizeof(int32_t) ? (int32_t)number : number;
        value.size =
            (size_t)g_snprintf((char *)value.bytes, sizeof value.bytes, "%" PRId64, number);
    }
    return value;
}

static bool is_within_number(const uint8_t *input, size_t size, size_t start, size_t end) {
    return (start > 0 && g_ascii_isdigit(input[start - 1])) ||
           (end < size && g_ascii_isdigit(input[end]));
}

// Each input starts where the last one's tries ended, since they mostly share their bytes.
static void add_edits(struct comparisons *comparisons, const struct trace_comparison *comparison,
                      unsigned side, enum encoding encoding) {
    struct value old = encode(comparison, side, encoding);
    struct edit edit = {.old_size = old.size,
                        .value = encode(comparison, !side, encoding),
                        .place = comparison->place,
                        .visit = comparison->visit};
    if (!old.size || (encoding == REVERSED && old.size == 1))
        return;
    uint64_t wish = hash_roll(hash_bytes(edit.value.bytes, edit.value.size), comparison->place);
    uint64_t tried = key_map_get(&comparisons->tries, wish).number;
    size_t size, left = MIN(PLACES_PER_VALUE, (TRIES_PER_WISH - tried + 1) / 2);
    const uint8_t *input = g_bytes_get_data(comparisons->base, &size);
    size_t start = tried && size ? hash_roll(wish, tried) % size : 0;
    for (size_t step = 0; left && step < size && comparisons->edits->len < MOST_EDITS; step++) {
        edit.offset = start + step < size ? start + step : start + step - size;
        if (input[edit.offset] != *old.bytes || old.size > size - edit.offset ||
            memcmp(input + edit.offset, old.bytes, old.size) != 0 ||
            (encoding == DECIMAL &&
             is_within_number(input, size, edit.offset, edit.offset + old.size)))
            continue;
        g_array_append_val(comparisons->edits, edit);
        key_map_at(&comparisons->tries, wish)->number++;
        left--;
    }
}

// Chance finds a lone byte much sooner than a word, so the wide ones have the first claim on room.
static void list_edits(struct comparisons *comparisons, const struct run *run) {
    g_bytes_unref(comparisons->base);
    comparisons->base = g_bytes_ref(comparisons->input);
    for (int wants_wide = 1; wants_wide >= 0; wants_wide--) {
        struct trace_record record;
        for (struct trace_reader reader = trace_read(run->trace, run->trace_size);
             trace_next(&reader, &record);) {
            const struct trace_comparison *comparison = record.body;
            if (record.type != TRACE_COMPARISON ||
                (!comparison->is_number || narrowest_size(comparison) > 1) != wants_wide)
                continue;
            for (unsigned way = 0; way < 2 * (comparison->is_number ? ENCODING_COUNT : 1); way++)
                add_edits(comparisons, comparison, way % 2, way / 2);
        }
    }
}

// A loop that matches a keyword byte by byte covers nothing new at most of them. If its next turn
// has failed on the next bytes of the input, those are put right at once.
static void follow_loop(struct comparisons *comparisons, const struct run *run) {
    struct edit *edit = &comparisons->edit;
    size_t size, offset = edit->offset + edit->value.size;
    const uint8_t *input = g_bytes_get_data(comparisons->input, &size);
    struct trace_record record;
    for (struct trace_reader reader = trace_read(run->trace, run->trace_size);
         trace_next(&reader, &record);) {
        const struct trace_comparison *comparison = record.body;
        if (record.type != TRACE_COMPARISON || comparison->place != edit->place ||
            comparison->visit < edit->visit)
            continue;
        if (comparison->visit == edit->visit)
            return;
        for (unsigned side = 0; side < 2; side++) {
            struct value old = encode(comparison, side, AS_COMPARED);
            if (!old.size || old.size > size - offset ||
                memcmp(input + offset, old.bytes, old.size) != 0)
                continue;
            *edit = (struct edit){offset, old.size, encode(comparison, !side, AS_COMPARED),
                                  comparison->place, comparison->visit};
            comparisons->sequel = apply(comparisons->input, edit);
            return;
        }
        return;
    }
}

void comparisons_observe(struct comparisons *comparisons, const struct run *run) {
    if (comparisons->is_edited)
        follow_loop(comparisons, run);
    else
        list_edits(comparisons, run);
}
