#include "runtime/report/trace_writer.h"

#include <string.h>

#include "runtime/process.h"

enum { LONGEST_TEXT = 16384 };

static size_t record_size(size_t body_size, const char *const *texts) {
    size_t size = sizeof(struct trace_header) + body_size;
    for (; texts && *texts; texts++)
        size += strnlen(*texts, LONGEST_TEXT) + 1;
    return (size + 7) & ~(size_t)7;
}

static void fill(uint8_t *record, size_t size, enum trace_type type, const void *body,
                 size_t body_size, const char *const *texts) {
    struct trace_header *header = (struct trace_header *)record;
    memset(record + size - 8, 0, 8);
    *header = (struct trace_header){.type = TRACE_UNFINISHED, .size = (uint32_t)size};
    uint8_t *next = record + sizeof *header;
    if (body_size)
        next = mempcpy(next, body, body_size);
    for (; texts && *texts; texts++) {
        next = mempcpy(next, *texts, strnlen(*texts, LONGEST_TEXT));
        *next++ = 0;
    }
    __atomic_store_n(&header->type, type, __ATOMIC_RELEASE);
}

static void append(enum trace_type type, const void *body, size_t body_size,
                   const char *const *texts) {
    size_t size = record_size(body_size, texts);
    uint64_t offset = atomic_fetch_add(&process_channel->state.trace_used, size);
    if (offset < CHANNEL_TRACE_SIZE && size <= CHANNEL_TRACE_SIZE - offset)
        fill(process_channel->trace + offset, size, type, body, body_size, texts);
}

void trace_write(enum trace_type type, const void *body, size_t size) {
    append(type, body, size, NULL);
}

void trace_write_text(enum trace_type type, const void *body, size_t size, const char *text,
                      const char *more) {
    append(type, body, size, (const char *const[]){text, more, NULL});
}

bool trace_has_room(void) {
    return atomic_load_explicit(&process_channel->state.trace_used, memory_order_relaxed) <
           CHANNEL_TRACE_SIZE / 3;
}

void trace_draft_add(struct trace_draft *draft, enum trace_type type, const void *body, size_t size,
                     const char *const *texts) {
    size_t whole = record_size(size, texts);
    if (whole > draft->capacity - draft->size)
        return;
    fill(draft->bytes + draft->size, whole, type, body, size, texts);
    draft->size += whole;
}
