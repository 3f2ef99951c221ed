#include "checker/describe/bugs.h"

#include "common/format/hash.h"

static enum bug_kind kind_of_crash(const char *message) {
    if (strstr(message, "Sanitizer: heap-use-after-free"))
        return BUG_USE_AFTER_FREE;
    if (strstr(message, "Sanitizer: attempting double-free"))
        return BUG_DOUBLE_FREE;
    return BUG_CRASH;
}

static struct bug read_bug(const struct trace_record *record, uint32_t decisions) {
    const struct trace_bug *body = record->body;
    struct bug bug = {.id = body->id,
                      .innermost_id = body->innermost_id,
                      .stall_ns = body->stall_ns,
                      .kind = body->kind,
                      .proof = body->proof,
                      .decisions = decisions,
                      .record = *record};
    if (bug.kind == BUG_RACE)
        return bug;
    struct trace_record part;
    for (struct trace_reader reader = trace_read(record->tail, record->tail_size);
         trace_next(&reader, &part);) {
        if (part.type == TRACE_OBJECT && !bug.block)
            bug.block = ((const struct trace_object *)part.body)->base;
        else if (part.type == TRACE_MESSAGE && bug.kind == BUG_CRASH)
            bug.kind = kind_of_crash(trace_text(&part, 0));
    }
    return bug;
}

struct bug bug_of_note(const struct trace_record *record) {
    return read_bug(record, 0);
}

GArray *bugs_of_run(const struct run *run) {
    GArray *bugs = g_array_new(false, false, sizeof(struct bug));
    uint32_t decisions = 0;
    struct trace_record record;
    for (struct trace_reader reader = trace_read(run->trace, run->trace_size);
         bugs->len < run->bugs && trace_next(&reader, &record);) {
        if (record.type == TRACE_DECISION) {
            decisions++;
        } else if (record.type == TRACE_BUG) {
            struct bug bug = read_bug(&record, decisions);
            if (bug.kind != BUG_FAILURE &&
                !(((const struct trace_bug *)record.body)->follows_signal && run_ends_badly(run)))
                g_array_append_val(bugs, bug);
        }
    }
    return bugs;
}

static const struct bug *bug_at(const GArray *bugs, guint index) {
    return &g_array_index(bugs, struct bug, index);
}

const struct bug *bugs_find(const GArray *bugs, uint64_t id) {
    for (guint i = 0; i < bugs->len; i++)
        if (bug_at(bugs, i)->id == id)
            return bug_at(bugs, i);
    return NULL;
}

const struct bug *bugs_find_cause(const GArray *bugs, const struct bug *bug) {
    for (const struct bug *earlier = bug_at(bugs, 0); earlier < bug; earlier++) {
        bool is_same_block = bug->kind == BUG_USE_AFTER_FREE && earlier->block == bug->block;
        if (earlier->kind == BUG_USE_AFTER_FREE &&
            (bug_kind_has(bug->kind, TRAIT_FOLLOWS_CORRUPTION) || is_same_block))
            return earlier;
    }
    return NULL;
}

const struct bug *bugs_find_harm(const GArray *bugs) {
    for (guint i = 0; i < bugs->len; i++)
        if (!kinds_include(1U << BUG_RACE | 1U << BUG_MISUSE | 1U << BUG_LEAK |
                               1U << BUG_NON_LINEARIZABLE,
                           bug_at(bugs, i)->kind))
            return bug_at(bugs, i);
    return NULL;
}

// A test is known by its name, or else by its command without the folders, which may move.
uint64_t bug_test_id(const struct target *target) {
    if (target->name)
        return hash_roll(BUG_FAILURE, hash_text(target->name));
    uint64_t id = BUG_FAILURE;
    for (char **word = target->argv; *word; word++) {
        const char *slash = strrchr(*word, '/');
        id = hash_roll(id, hash_text(slash ? slash + 1 : *word));
    }
    return id;
}

struct bug bug_of_failure(const struct target *target, const struct run *run,
                          struct complaint complaint) {
    // A complaint tells failures apart, so a baseline holds whether or not the program is split.
    const struct target *whole = target->whole ? target->whole : target;
    struct bug bug = {.id = bug_test_id(complaint.keys[0] ? whole : target),
                      .innermost_id = bug_test_id(whole),
                      .stall_ns = run->stall_ns,
                      .kind = BUG_FAILURE,
                      .decisions = UINT32_MAX,
                      .complaint = complaint};
    for (size_t i = 0; i < COMPLAINT_LINES; i++)
        bug.id = complaint.keys[i] ? hash_roll(bug.id, complaint.keys[i]) : bug.id;
    return bug;
}
