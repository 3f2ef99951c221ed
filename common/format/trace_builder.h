// common/format/trace_builder.h: makes up a trace, for tests and benchmarks that run no target.
#pragma once

#include <glib.h>

#include "common/format/trace.h"

// `size` is a multiple of 8.
static inline void trace_append(GByteArray *trace, enum trace_type type, const void *body,
                                unsigned size) {
    struct trace_header header = {type, (uint32_t)sizeof header + size};
    g_byte_array_append(trace, (const uint8_t *)&header, sizeof header);
    g_byte_array_append(trace, body, size);
}
