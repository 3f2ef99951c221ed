#include "checker/describe/calls.h"

#include <inttypes.h>

#include "common/format/scenario_text.h"

// How many calls have begun or returned by this offset into the trace.
static uint64_t moment_of(const struct call_history *history, uint32_t offset) {
    uint64_t moment = 0;
    for (unsigned i = 0; i < history->count; i++)
        moment +=
            (uint64_t)(history->calls[i].began <= offset) + (history->calls[i].returned <= offset);
    return moment;
}

static const char *word_result(struct finding *finding, int64_t result) {
    if (result == SCENARIO_ANY || result == SCENARIO_NO_EFFECT)
        return result == SCENARIO_ANY ? "" : "no effect";
    return finding_format(finding, "%" PRId64, result);
}

static const char *word_call(struct finding *finding, const struct call_history *history,
                             const struct past_call *past) {
    int64_t arguments[SCENARIO_MOST_ARGUMENTS];
    for (unsigned i = 0; i < past->chosen_count; i++)
        arguments[i] = past->chosen[i]->value;
    g_autoptr(GString) text = g_string_new(NULL);
    scenario_append_call(text, past_call_operation(history, past)->name, arguments,
                         past->chosen_count);
    return finding_keep(finding, text->str);
}

// The harness's own threads are made where the user has no code.
static void drop_creations(struct finding *finding) {
    size_t kept = 0;
    FOR_EACH_IN (actor, finding->actors) {
        if (actor->role == ROLE_CREATED && !*actor_frame(actor)->at.file)
            g_free(actor->stack.items);
        else
            finding->actors.items[kept++] = *actor;
    }
    finding->actors.count = kept;
}

void calls_add(const struct namer *namer, const struct bug *bug, struct finding *finding) {
    const struct run *run = namer->run;
    const struct call_history *history = run->history;
    if (!history || !history->count)
        return;
    drop_creations(finding);
    const uint8_t *record = bug->record.body;
    size_t end =
        record ? (size_t)(record - run->trace) - sizeof(struct trace_header) : run->trace_size;
    for (const struct past_call *past = history->calls;
         past < history->calls + history->count && past->began <= end; past++) {
        g_autofree char *thread =
            namer_thread(namer, past->made->thread, past->made->thread_number);
        bool has_returned = past->returned <= end;
        LIST_ADD(finding->calls,
                 (struct call){.thread = finding_keep(finding, thread),
                               .text = word_call(finding, history, past),
                               .result = has_returned ? word_result(finding, past->result) : "",
                               .began = moment_of(history, past->began),
                               .returned = has_returned ? moment_of(history, past->returned) : 0,
                               .is_unexplained =
                                   bug->kind == BUG_NON_LINEARIZABLE && past->returned == end});
    }
    struct scenario scenario;
    call_history_scenario(history, &scenario);
    g_autoptr(GBytes) input = scenario_to_input(&scenario, &history->operations);
    finding->scenario = finding_format(finding, "%.*s", (int)g_bytes_get_size(input),
                                       (const char *)g_bytes_get_data(input, NULL));
}

const struct call *calls_find_unexplained(const struct finding *finding) {
    FOR_EACH_IN (call, finding->calls)
        if (call->is_unexplained)
            return call;
    return NULL;
}
