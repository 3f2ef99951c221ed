#include "common/execution/call_judge.h"

#include <string.h>

#include "common/execution/linearize.h"
#include "common/format/hash.h"

enum {
    // A search goes on to a smaller scenario. Each of its runs earns a few sequential ones, which
    // the next may use.
    MOST_RUNS_IN_SEARCH = 48,
    RUNS_EARNED = 2,
    MOST_RUNS_SAVED = 256,
    MOST_RUNS_IN_REPLAY = 4096, // It may have none of the answers that the search had.
};

static uint64_t id_of(const struct scenario_operation *operation) {
    return hash_bug(BUG_NON_LINEARIZABLE, hash_text(operation->name));
}

// Returns where the record starts. Those that are added until end_record() are nested in it.
static guint begin_record(GByteArray *bytes, enum trace_type type, const void *body, guint size) {
    guint start = bytes->len;
    g_byte_array_append(bytes, (const void *)&(struct trace_header){.type = type},
                        sizeof(struct trace_header));
    g_byte_array_append(bytes, body, size);
    return start;
}

// `texts` ends in NULL.
static void end_record(GByteArray *bytes, guint start, const char *const *texts) {
    for (; *texts; texts++)
        g_byte_array_append(bytes, (const void *)*texts, (guint)strlen(*texts) + 1);
    g_byte_array_append(bytes, (const guint8[8]){0}, -bytes->len % 8);
    uint32_t size = bytes->len - start;
    memcpy(bytes->data + start + offsetof(struct trace_header, size), &size, sizeof size);
}

// One bug shows in many scenarios, so only the operation that returned the result makes its id.
static GByteArray *write_bug(const struct run *run, const struct past_call *culprit) {
    const struct scenario_operation *operation = past_call_operation(run->history, culprit);
    uint64_t id = id_of(operation);
    struct trace_bug bug = {
        .id = id, .innermost_id = id, .stall_ns = run->stall_ns, .kind = BUG_NON_LINEARIZABLE};
    struct trace_actor actor = {.thread = culprit->made->thread,
                                .thread_number = culprit->made->thread_number,
                                .role = ROLE_FAILING};
    struct trace_frame frame = {.line_key = id, .line = operation->line};
    GByteArray *bytes = g_byte_array_new();
    guint whole = begin_record(bytes, TRACE_BUG, &bug, sizeof bug);
    end_record(bytes, begin_record(bytes, TRACE_ACTOR, &actor, sizeof actor),
               (const char *[]){operation->name, "", NULL});
    end_record(bytes, begin_record(bytes, TRACE_FRAME, &frame, sizeof frame),
               (const char *[]){operation->name, operation->file, "", NULL});
    end_record(bytes, whole, (const char *[]){NULL});
    return bytes;
}

// It follows the culprit's return, where the story ends.
static void add_bug(struct run *run, struct channel_copy *copy, const struct past_call *culprit) {
    g_autoptr(GByteArray) bug = write_bug(run, culprit);
    size_t offset = culprit->returned, size = run->trace_size + bug->len;
    copy->trace_capacity = MAX(copy->trace_capacity, size);
    copy->trace = g_realloc(copy->trace, copy->trace_capacity);
    memmove(copy->trace + offset + bug->len, copy->trace + offset, run->trace_size - offset);
    memcpy(copy->trace + offset, bug->data, bug->len);
    run->trace = copy->trace;
    run->trace_size = size;
    run->bugs++;
    call_history_read(copy->history, run->trace, size);
}

static void excuse(struct run *run, struct channel_copy *copy, const struct trace_bug *standstill) {
    struct trace_header *body = (void *)(copy->trace + ((const uint8_t *)standstill - run->trace));
    body[-1].type = TRACE_UNFINISHED;
    run->bugs--;
    run->outcome = RUN_CUT;
}

static bool is_sought(const struct run_request *request,
                      const struct scenario_operations *operations) {
    for (unsigned i = 0; request->sought_bug && i < operations->count; i++)
        if (request->sought_bug == id_of(&operations->items[i]))
            return true;
    return false;
}

static unsigned earn_runs(struct specification *specification) {
    uint64_t made = specification->runs, earned = specification->runs_earned;
    earned =
        earned ? CLAMP(earned, made, made + MOST_RUNS_SAVED) + RUNS_EARNED : MOST_RUNS_IN_SEARCH;
    specification->runs_earned = earned;
    return (unsigned)MIN(earned - MIN(earned, made), MOST_RUNS_IN_SEARCH);
}

static void judge_results(struct specification *specification, const struct run_request *request,
                          struct run *run, struct channel_copy *copy) {
    bool is_wanted = is_sought(request, &run->history->operations);
    if (request->sought_bug && !is_wanted)
        return;
    const struct past_call *culprit =
        linearize_find_culprit(specification, run->history, request->plan,
                               is_wanted ? MOST_RUNS_IN_REPLAY : earn_runs(specification));
    if (culprit)
        add_bug(run, copy, culprit);
}

void call_judge(struct specification *specification, const struct run_request *request,
                struct run *run, struct channel_copy *copy) {
    if (run->refusal)
        return;
    if (run->history->stage == SCENARIO_ENDS) {
        judge_results(specification, request, run, copy);
        return;
    }
    const struct trace_bug *standstill = run_standstill(run);
    unsigned most_runs = request->sought_bug ? MOST_RUNS_IN_REPLAY : MOST_RUNS_IN_SEARCH;
    if (standstill &&
        linearize_explains_waits(specification, run->history, request->plan, most_runs))
        excuse(run, copy, standstill);
}
