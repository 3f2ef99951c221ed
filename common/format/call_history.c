#include "common/format/call_history.h"

#include "common/format/scenario_text.h"

static void add_operation(struct scenario_operations *operations,
                          const struct trace_record *record) {
    const struct trace_operation *listed = record->body;
    if (operations->count < SCENARIO_MOST_OPERATIONS)
        operations->items[operations->count++] = (struct scenario_operation){
            trace_text(record, 0), trace_text(record, 1), listed->line, listed->thread};
}

// NULL if the record is damaged.
static struct past_call *add_call(struct call_history *history, const struct trace_call *made,
                                  uint32_t offset) {
    if (history->count == SCENARIO_MOST_CALLS || made->call.operation >= history->operations.count)
        return NULL;
    struct past_call *call = &history->calls[history->count++];
    *call = (struct past_call){.made = made, .began = offset, .returned = CALL_PENDING};
    return call;
}

static void add_argument(struct past_call *call, const struct trace_argument *argument) {
    if (call && call->chosen_count < SCENARIO_MOST_ARGUMENTS)
        call->chosen[call->chosen_count++] = argument;
}

static void add_result(struct past_call **open, const struct trace_return *end, uint32_t offset) {
    if (!*open)
        return;
    (*open)->returned = offset;
    (*open)->result = end->result;
    *open = NULL;
}

void call_history_read(struct call_history *history, const uint8_t *trace, size_t size) {
    struct past_call *open[LANE_COUNT] = {0};
    history->stage = SCENARIO_SETS_UP;
    history->is_fixed = false;
    history->operations.count = history->count = 0;
    struct trace_record record;
    for (struct trace_reader reader = trace_read(trace, size);
         history->stage != SCENARIO_ENDS && trace_next(&reader, &record);) {
        uint32_t offset = (uint32_t)(reader.next - trace);
        if (record.type == TRACE_OPERATION && history->stage == SCENARIO_SETS_UP) {
            add_operation(&history->operations, &record);
        } else if (record.type == TRACE_SCENARIO) {
            const struct trace_scenario *news = record.body;
            history->stage = news->stage;
            history->is_fixed |= news->is_fixed != 0;
        } else if (record.type == TRACE_CALL) {
            const struct trace_call *made = record.body;
            open[made->call.lane] = add_call(history, made, offset);
        } else if (record.type == TRACE_ARGUMENT) {
            const struct trace_argument *argument = record.body;
            add_argument(open[argument->lane], argument);
        } else if (record.type == TRACE_RETURN) {
            const struct trace_return *end = record.body;
            add_result(&open[end->lane], end, offset);
        } else if (record.type == TRACE_FAULT_POINT &&
                   ((const struct trace_fault_point *)record.body)->failed) {
            for (unsigned lane = 0; lane < LANE_COUNT; lane++)
                if (open[lane])
                    open[lane]->may_have_met_fault = true;
        }
    }
}

void call_history_scenario(const struct call_history *history, struct scenario *scenario) {
    for (scenario->count = 0; scenario->count < history->count; scenario->count++) {
        const struct past_call *past = &history->calls[scenario->count];
        struct scenario_call *call = &scenario->calls[scenario->count];
        *call = past->made->call;
        call->pace = PACE_FREE;
        if (call->argument_count < past->chosen_count)
            call->argument_count = (uint8_t)past->chosen_count;
        for (unsigned i = 0; i < past->chosen_count; i++)
            call->arguments[i] = past->chosen[i]->value;
    }
    scenario_sort(scenario);
}
