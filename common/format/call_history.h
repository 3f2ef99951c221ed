// common/format/call_history.h: what the calls of a run's scenario did, and when.
#pragma once

#include "common/format/trace_reader.h"

#define CALL_PENDING UINT32_MAX

struct past_call {
    const struct trace_call *made;
    const struct trace_argument *chosen[SCENARIO_MOST_ARGUMENTS];
    unsigned chosen_count;
    uint32_t began, returned; // Offsets into the trace, just past its records; or CALL_PENDING.
    int64_t result;
    bool may_have_met_fault;
};

// It points into the trace. Every index in it is in range, whatever the target wrote.
struct call_history {
    enum scenario_stage stage; // The last that the run reached.
    bool is_fixed;             // The program's command line named the scenario.
    struct scenario_operations operations;
    unsigned count;
    struct past_call calls[SCENARIO_MOST_CALLS]; // In the order in which they began.
};

void call_history_read(struct call_history *history, const uint8_t *trace, size_t size);

static inline const struct scenario_operation *
past_call_operation(const struct call_history *history, const struct past_call *call) {
    return &history->operations.items[call->made->call.operation];
}

// The calls that began, lane by lane, with the arguments as they got them.
void call_history_scenario(const struct call_history *history, struct scenario *scenario);
