// fuzzer/search/strategies/strategy.h: one way to make plans. A new one is a file in this folder
// that defines `strategy_NAME`, and a row in table.def.
#pragma once

#include "fuzzer/search/knowledge/knowledge.h"

// What a strategy fills in.
struct proposal {
    const struct plan *parent; // The plan of the queue entry that the driver chose, or NULL.
    struct plan *plan;
    GBytes *input; // A reference, if the plan belongs with one input.
};

struct strategy {
    // Optional, for a strategy with state. `observe` gets every run, whoever planned it.
    void *(*create)(void);
    void (*destroy)(void *state);
    void (*observe)(void *state, struct knowledge *knowledge, struct observation *observation,
                    bool is_own);

    void (*propose)(void *state, struct knowledge *knowledge, struct proposal *proposal);

    // Optional: how far it has specific plans waiting that beat random ones, from 0 to 1.
    double (*promise)(const void *state);
};

// The promise of a list whose best plans come first, once `tries` of them have been run.
static inline double promise_after(uint64_t tries) {
    // Without this fading, a list of hundreds of plans would take most of a campaign's runs.
    const double tries_to_halve = 16;
    double worn = (double)tries / tries_to_halve;
    return 1 / (1 + worn * worn);
}

// Makes the proposal a copy of a packed run, with none of the flags that only observe.
void proposal_resume(struct proposal *proposal, GBytes *packed);

// A spot at the event's action, for any thread.
static inline struct plan_spot spot_of_action(const struct trace_event *event) {
    return (struct plan_spot){.site = event->site, .context = event->context};
}
