// checker/describe/moments.h: what happened in a run before its bug, and which of that is told.
#pragma once

#include "checker/describe/actors.h"
#include "checker/describe/bugs.h"

enum moment_kind {
    MOMENT_HAND_OVER,
    MOMENT_FAULT,
    MOMENT_STALE,
    MOMENT_HOLD,    // Of a thread that was not preempted: it had woken, or had yet to start.
    MOMENT_TIMEOUT, // Or the end of a sleep.
    MOMENT_CAUSE,   // The earlier half of the bug.
};

struct moment {
    enum moment_kind kind;
    struct trace_record step;
    const struct trace_actor *actor; // NULL for the cause,
    size_t actor_index;              // or else this one of the step's.
    uint64_t held_ns;                // From here until its thread ran again.
    unsigned undescribed;            // Hand-overs just before it that have no step.
    bool is_during_hold;
    bool is_told;
};

struct moments {
    LIST_OF(struct moment) list;
    unsigned undescribed; // After the last.
};

// `earlier` is the actor of the bug's earlier half, or NULL. g_free() of `list.items` frees it.
struct moments moments_list(const struct run *run, const struct bug *bug,
                            const struct actor *earlier);

// Sets `is_told` so that the story fits a screen. `finding` has its actors.
void moments_choose(struct moments *moments, const struct namer *namer,
                    const struct finding *finding);

static inline const struct trace_step *moment_step(const struct moment *moment) {
    return moment->step.body;
}

// Another thread ran, although this one could have gone on.
static inline bool moment_is_forced(const struct moment *moment) {
    return moment->kind == MOMENT_HAND_OVER && (moment_step(moment)->flags & DECISION_FORCED);
}
