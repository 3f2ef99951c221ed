// common/format/trace_reader.h: walks a trace that a wild write may have damaged.
//
//     struct trace_record record;
//     for (struct trace_reader reader = trace_read(run->trace, run->trace_size);
//          trace_next(&reader, &record);)
//         if (record.type == TRACE_PAIR) use(record.body);
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "common/format/trace.h"

struct trace_reader {
    const uint8_t *next, *end;
};

struct trace_record {
    enum trace_type type;
    const void *body;    // The type's struct: whole, aligned, and with its enums in range.
    const uint8_t *tail; // What follows the struct.
    size_t tail_size;
};

// `bytes` is aligned to 8. A record's tail is read the same way to get its nested records.
struct trace_reader trace_read(const uint8_t *bytes, size_t size);

// Passes over malformed records, and stops where their sizes no longer add up.
bool trace_next(struct trace_reader *reader, struct trace_record *record);

// The tail's `index`th text, or "" if it has none. It is the target's: any bytes but NUL.
const char *trace_text(const struct trace_record *record, unsigned index);
