#include "runtime/log/trace_writer.h"

#include <string.h>

#include "runtime/log/limit.h"

enum { LONGEST_TEXT = 16384, FREE_BYTES = 128 << 10 };

#define MIB (1U << 20)
#define DECISION_BYTES (sizeof(struct trace_header) + sizeof(struct decision))
#define CHOICE_BYTES (sizeof(struct trace_header) + sizeof(struct choice))
#define NO_LIMIT LIMIT_COUNT // Nothing is lost with such a record.

// With FREE_BYTES they add up to CHANNEL_TRACE_SIZE.
static const struct {
    size_t size;
    enum limit limit;
} quotas[QUOTA_COUNT] = {
    [QUOTA_GUIDANCE] = {16 * MIB - FREE_BYTES, LIMIT_GUIDANCE},
    [QUOTA_THREADS] = {8 * MIB, LIMIT_GUIDANCE},
    [QUOTA_CANDIDATES] = {4 * MIB, LIMIT_CANDIDATES},
    [QUOTA_ORDERED_CANDIDATES] = {8 * MIB, LIMIT_CANDIDATES},
    [QUOTA_DECISIONS] = {CHANNEL_MAX_DECISIONS * DECISION_BYTES, LIMIT_DECISIONS},
    [QUOTA_CHOICES] = {CHANNEL_MAX_CHOICES * CHOICE_BYTES, NO_LIMIT},
    [QUOTA_BUGS] = {14 * MIB, LIMIT_BUGS},
    [QUOTA_ENDINGS] = {6 * MIB, LIMIT_BUGS},
};

static enum trace_quota quota_of(enum trace_type type, const void *body) {
    switch (type) {
    case TRACE_DECISION:
        return QUOTA_DECISIONS;
    case TRACE_CHOICE:
        return QUOTA_CHOICES;
    case TRACE_CANDIDATE:
        return ((const struct trace_candidate *)body)->order == ORDER_SYNC
                   ? QUOTA_ORDERED_CANDIDATES
                   : QUOTA_CANDIDATES;
    case TRACE_BUG: {
        uint32_t kind = ((const struct trace_bug *)body)->kind;
        return bug_kind_has(kind, TRAIT_RUN_GOES_ON) ? QUOTA_BUGS : QUOTA_ENDINGS;
    }
    case TRACE_TIMED_OUT:
    case TRACE_REFUSAL:
    case TRACE_KEY_POINTS:
    case TRACE_ANCHOR:
    case TRACE_MOVES:
    case TRACE_END:
        return QUOTA_ENDINGS;
    case TRACE_PROCESS:
    case TRACE_THREAD:
    case TRACE_LOOSE:
    case TRACE_SUPPRESSION:
    case TRACE_NEED:
    case TRACE_LOCK_SITE:
    case TRACE_WEAK_OPERATION:
    case TRACE_LANDMARK:
    case TRACE_OPERATION:
    case TRACE_SCENARIO:
    case TRACE_CALL:
    case TRACE_ARGUMENT:
    case TRACE_RETURN:
        return QUOTA_THREADS;
    default:
        return QUOTA_GUIDANCE;
    }
}

static void count_loss(enum trace_quota quota) {
    if (quotas[quota].limit != NO_LIMIT)
        limit_reached(quotas[quota].limit);
}

// Counting is a locked instruction, which a small run would feel. A witness's limit is exact.
static bool is_free(enum trace_quota quota) {
    return quota != QUOTA_DECISIONS && atomic_load_explicit(&this_run.channel->state.trace_used,
                                                            memory_order_relaxed) < FREE_BYTES;
}

// A quota that fills is counted once in its run.
static bool take_room(enum trace_quota quota, size_t size) {
    uint64_t used = atomic_fetch_add(&this_run.channel->state.quotas_used[quota], size);
    if (used + size <= quotas[quota].size)
        return true;
    if (used <= quotas[quota].size)
        count_loss(quota);
    return false;
}

static size_t kept_length(const char *text) {
    size_t length = strlen(text);
    return length < LONGEST_TEXT ? length : LONGEST_TEXT;
}

static size_t record_size(size_t body_size, const char *const *texts) {
    size_t size = sizeof(struct trace_header) + body_size;
    for (; texts && *texts; texts++)
        size += kept_length(*texts) + 1;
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
        next = mempcpy(next, *texts, kept_length(*texts));
        *next++ = 0;
    }
    __atomic_store_n(&header->type, type, __ATOMIC_RELEASE);
}

static struct trace_header *last_record;

struct trace_header *trace_last_record(void) {
    return last_record;
}

static void append(enum trace_type type, const void *body, size_t body_size,
                   const char *const *texts) {
    size_t size = record_size(body_size, texts);
    enum trace_quota quota = quota_of(type, body);
    last_record = NULL;
    if (!is_free(quota) && !take_room(quota, size))
        return;
    uint64_t offset = atomic_fetch_add(&this_run.channel->state.trace_used, size);
    if (offset < CHANNEL_TRACE_SIZE && size <= CHANNEL_TRACE_SIZE - offset) {
        fill(this_run.channel->trace + offset, size, type, body, body_size, texts);
        last_record = (struct trace_header *)(this_run.channel->trace + offset);
    } else { // A warm run's set-up takes room from no quota.
        count_loss(quota);
    }
}

void trace_write(enum trace_type type, const void *body, size_t size) {
    append(type, body, size, NULL);
}

void trace_write_text(enum trace_type type, const void *body, size_t size, const char *text,
                      const char *more) {
    append(type, body, size, (const char *const[]){text, more, NULL});
}

bool trace_has_room(void) {
    return atomic_load_explicit(&this_run.channel->state.quotas_used[QUOTA_GUIDANCE],
                                memory_order_relaxed) <= quotas[QUOTA_GUIDANCE].size;
}

void trace_draft_add(struct trace_draft *draft, enum trace_type type, const void *body, size_t size,
                     const char *const *texts) {
    size_t whole = record_size(size, texts);
    if (whole > draft->capacity - draft->size) {
        limit_reached(LIMIT_REPORT);
        return;
    }
    fill(draft->bytes + draft->size, whole, type, body, size, texts);
    draft->size += whole;
}
