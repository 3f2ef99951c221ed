// Any bytes as a trace, with its texts and nested records.
#include <assert.h>
#include <string.h>

#include "common/format/trace_reader.h"

static void walk(const uint8_t *bytes, size_t size, bool is_nested) {
    struct trace_record record;
    for (struct trace_reader reader = trace_read(bytes, size); trace_next(&reader, &record);) {
        assert(record.type > TRACE_UNFINISHED && record.type < TRACE_TYPE_COUNT);
        assert((uintptr_t)record.body % 8 == 0 && record.tail + record.tail_size <= bytes + size);
        for (unsigned index = 0; index < 4; index++)
            assert(strlen(trace_text(&record, index)) <= record.tail_size);
        if (!is_nested)
            walk(record.tail, record.tail_size, true);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    walk(bytes, size, false);
    return 0;
}
