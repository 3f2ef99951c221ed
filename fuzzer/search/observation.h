// fuzzer/search/observation.h: one run, sorted into what the strategies learn from.
#pragma once

#include "common/executor.h"
#include "common/trace.h"

// A thread of the run. Indexes are into the run's events.
struct thread_life {
    uint64_t key, parent, kind;
    unsigned born_at;
    unsigned joined_at; // UINT_MAX if it never was.
    uint64_t joiner;
};

// An operation that directly followed a conflicting one by another thread, on the same object.
struct succession {
    const struct trace_event *before, *after;
};

// The arrays point into the run's trace, and are reused for the next run.
struct observation {
    const struct run_request *request;
    const struct run *run;
    GArray *threads;     // Of struct thread_life.
    GPtrArray *events;   // Of struct trace_event, while other threads lived.
    GArray *successions; // Of struct succession.
    GPtrArray *contexts, *pairs, *candidates, *shared_accesses, *fault_points;
    uint64_t accesses; // See trace_end.

    // Filled in by knowledge_learn().
    GPtrArray *new_pairs;
    unsigned new_actions, new_successions, new_edges, new_aliases;

    GBytes *packed;
    GHashTable *last_on_object, *thread_indexes;
};

void observation_init(struct observation *observation);
void observation_clear(struct observation *observation);
void observation_read(struct observation *observation, const struct run_request *request,
                      const struct run *run);

// A new reference to the run's plan and input, packed.
GBytes *observation_pack(struct observation *observation);

const struct thread_life *observation_thread(const struct observation *observation, uint64_t key);

// Whether the order of the two operations can matter, if they are on one object.
bool operations_conflict(enum operation one, enum operation other);

// An action is a site in a calling context, whichever thread performs it.
uint64_t event_action(const struct trace_event *event);

// An access or a lock: what PERIOD calls a key point, and SURW an event of interest.
static inline bool event_is_key_point(const struct trace_event *event) {
    return event->operation >= OP_READ && event->operation <= OP_LOCK_SHARED;
}

// The trace lists a loop's later visits thinly; this is how many visits the event stands for.
unsigned event_weight(const struct trace_event *event);
