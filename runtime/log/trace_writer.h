// runtime/log/trace_writer.h: appends records to the run's trace (common/format/trace.h).
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "common/format/trace.h"

// Drops the record, and counts that, if its quota of the trace (common/format/channel.h) is full.
// Safe in a signal handler.
void trace_write(enum trace_type type, const void *body, size_t size);

// With `text` (and then `more`, which may be NULL) as the tail.
void trace_write_text(enum trace_type type, const void *body, size_t size, const char *text,
                      const char *more);

// The one that was just written, or NULL if it was dropped. TRACE_UNFINISHED in it takes it back.
struct trace_header *trace_last_record(void);

// Whether there is room for records that only guide the search.
bool trace_has_room(void);

// A record that is put together from nested ones. What does not fit is left out.
struct trace_draft {
    uint8_t *bytes;
    size_t size, capacity;
};

// `texts` ends with NULL.
void trace_draft_add(struct trace_draft *draft, enum trace_type type, const void *body, size_t size,
                     const char *const *texts);
