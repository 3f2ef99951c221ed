#include "common/format/trace_reader.h"

#include <string.h>

#include "common/format/choice.h"
#include "common/format/moves.h"
#include "common/format/plan.h"

static const size_t body_sizes[TRACE_TYPE_COUNT] = {
    [TRACE_PROCESS] = sizeof(struct trace_process),
    [TRACE_THREAD] = sizeof(struct trace_thread),
    [TRACE_END] = sizeof(struct trace_end),
    [TRACE_ANCHOR] = sizeof(struct trace_end),
    [TRACE_LANDMARK] = sizeof(struct trace_landmark),
    [TRACE_POLLED] = sizeof(uint64_t),
    [TRACE_DECISION] = sizeof(struct decision),
    [TRACE_CONTEXT] = sizeof(struct trace_context),
    [TRACE_PAIR] = sizeof(struct trace_pair),
    [TRACE_EVENT] = sizeof(struct trace_event),
    [TRACE_CANDIDATE] = sizeof(struct trace_candidate),
    [TRACE_ACCESS] = sizeof(struct trace_shared_access),
    [TRACE_MEETING] = sizeof(struct trace_meeting),
    [TRACE_FAULT_POINT] = sizeof(struct trace_fault_point),
    [TRACE_FUNCTION] = sizeof(struct trace_function),
    [TRACE_STEP] = sizeof(struct trace_step),
    [TRACE_BUG] = sizeof(struct trace_bug),
    [TRACE_LOCK_ORDER] = sizeof(struct trace_bug),
    [TRACE_TIMED_OUT] = sizeof(struct trace_bug),
    [TRACE_ACTOR] = sizeof(struct trace_actor),
    [TRACE_FRAME] = sizeof(struct trace_frame),
    [TRACE_OBJECT] = sizeof(struct trace_object),
    [TRACE_NEED] = sizeof(struct trace_need),
    [TRACE_KEY_POINTS] = sizeof(struct trace_key_points),
    [TRACE_LOCK_SITE] = sizeof(struct trace_lock_site),
    [TRACE_MOVES] = sizeof(struct trace_moves),
    [TRACE_WEAK_OPERATION] = sizeof(struct trace_weak_operation),
    [TRACE_CHOICE] = sizeof(struct choice),
    [TRACE_OPERATION] = sizeof(struct trace_operation),
    [TRACE_SCENARIO] = sizeof(struct trace_scenario),
    [TRACE_CALL] = sizeof(struct trace_call),
    [TRACE_ARGUMENT] = sizeof(struct trace_argument),
    [TRACE_RETURN] = sizeof(struct trace_return),
    [TRACE_COMPARISON] = sizeof(struct trace_comparison),
};

// Whether every field that a reader may use as an index is in range.
static bool is_in_range(enum trace_type type, const void *body) {
    switch (type) {
    case TRACE_EVENT:
        return ((const struct trace_event *)body)->operation < OP_COUNT;
    case TRACE_CANDIDATE: {
        const struct trace_candidate *candidate = body;
        return candidate->first.operation < OP_COUNT && candidate->second.operation < OP_COUNT &&
               candidate->order <= ORDER_SYNC;
    }
    case TRACE_ACCESS:
        return ((const struct trace_shared_access *)body)->access.operation < OP_COUNT;
    case TRACE_MEETING:
        return ((const struct trace_meeting *)body)->breakpoint < PLAN_MAX_BREAKPOINTS;
    case TRACE_LOCK_ORDER:
    case TRACE_TIMED_OUT:
    case TRACE_BUG: {
        const struct trace_bug *bug = body;
        return bug->kind < BUG_KIND_COUNT && bug->kind != BUG_FAILURE &&
               bug->proof <= PROOF_ORDERING && bug->misuse < MISUSE_COUNT;
    }
    case TRACE_ACTOR:
        return ((const struct trace_actor *)body)->role < ROLE_COUNT;
    case TRACE_OBJECT:
        return ((const struct trace_object *)body)->kind < OBJECT_KIND_COUNT;
    case TRACE_NEED:
        return ((const struct trace_need *)body)->kind < NEED_COUNT;
    case TRACE_MOVES:
        return ((const struct trace_moves *)body)->ending < MOVES_ENDING_COUNT &&
               ((const struct trace_moves *)body)->obstacle < OBSTACLE_COUNT;
    case TRACE_CHOICE:
        return ((const struct choice *)body)->kind < CHOICE_KIND_COUNT;
    case TRACE_OPERATION:
        return ((const struct trace_operation *)body)->thread <= SCENARIO_THREADS;
    case TRACE_SCENARIO:
        return ((const struct trace_scenario *)body)->stage <= SCENARIO_ENDS;
    case TRACE_CALL: {
        const struct scenario_call *call = &((const struct trace_call *)body)->call;
        return call->lane < LANE_COUNT && call->argument_count <= SCENARIO_MOST_ARGUMENTS;
    }
    case TRACE_ARGUMENT: {
        const struct trace_argument *argument = body;
        return argument->lane < LANE_COUNT && argument->low <= argument->high;
    }
    case TRACE_RETURN:
        return ((const struct trace_return *)body)->lane < LANE_COUNT;
    case TRACE_COMPARISON: {
        const struct trace_comparison *comparison = body;
        size_t most = comparison->is_number ? sizeof(uint64_t) : COMPARED_BYTES;
        return comparison->sizes[0] <= most && comparison->sizes[1] <= most;
    }
    default:
        return true;
    }
}

struct trace_reader trace_read(const uint8_t *bytes, size_t size) {
    return (struct trace_reader){.next = bytes, .end = size ? bytes + size : bytes};
}

bool trace_next(struct trace_reader *reader, struct trace_record *record) {
    while ((size_t)(reader->end - reader->next) >= sizeof(struct trace_header)) {
        struct trace_header header;
        memcpy(&header, reader->next, sizeof header);
        if (header.size < sizeof header || header.size % 8 != 0 ||
            header.size > (size_t)(reader->end - reader->next))
            break;
        const uint8_t *body = reader->next + sizeof header;
        size_t size = header.size - sizeof header;
        reader->next += header.size;

        if (header.type == TRACE_UNFINISHED || header.type >= TRACE_TYPE_COUNT)
            continue;
        enum trace_type type = (enum trace_type)header.type;
        if (size < body_sizes[type] || !is_in_range(type, body))
            continue;
        *record = (struct trace_record){.type = type,
                                        .body = body,
                                        .tail = body + body_sizes[type],
                                        .tail_size = size - body_sizes[type]};
        return true;
    }
    reader->next = reader->end;
    return false;
}

const char *trace_text(const struct trace_record *record, unsigned index) {
    const uint8_t *text = record->tail;
    for (size_t left = record->tail_size; left > 0; index--) {
        const uint8_t *end = memchr(text, '\0', left);
        if (!end)
            break;
        if (index == 0)
            return (const char *)text;
        left -= (size_t)(end + 1 - text);
        text = end + 1;
    }
    return "";
}
