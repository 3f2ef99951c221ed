// runtime/core/choose.h: every choice of a run is made, and written down, here.
//
// The scheduler and the models say what could happen, and a chooser (runtime/choosers/) says what
// does. None of them knows whether that is a search or a replay.
#pragma once

#include "common/format/choice.h"
#include "runtime/core/standing.h"

// What the running thread offers at a scheduling point.
enum offer {
    OFFER_QUIET, // A breakpoint's place, and no point at all unless the breakpoint acts.
    OFFER_NONE,  // It goes on, unless a breakpoint or fairness intervenes.
    OFFER_TURN,  // The policy picks.
    OFFER_YIELD, // It is polling, and the others go first.
    OFFER_FAIR,  // The thread that has waited longest goes next.
};

struct handover {
    struct task *next;
    bool is_spurious; // `next` was woken for no reason.
};

// Values that mean the same in another run, such as keys. The usual one comes first.
struct options {
    uint64_t *values;
    unsigned count, capacity;
    int promise; // Bugs lie behind the others 2 to this power as often as is usual.
};

extern struct chooser {
    // Returns the index of one of several options.
    unsigned (*pick)(enum choice_kind kind, uint64_t place, const struct options *options);

    // Returns a runnable task, after waiting for one if need be. `self` may be in any state.
    struct handover (*next)(struct task *self, enum offer offer);

    // Whether `next` is to be asked, although `self` could simply go on.
    bool (*wants_say)(const struct task *self, enum offer offer);

    // The rest may be NULL.

    // A quicker `wants_say` and `next` for a task with work to do, at OFFER_TURN. It neither wakes
    // a task nor moves the clock.
    struct task *(*next_plainly)(struct task *self);

    // It need not be asked unless this many tasks are ready; with fewer, the task goes on.
    unsigned least_ready;

    // At a point with a breakpoint. Returns true if the task is now held, or has met another.
    bool (*reach)(struct task *self);

    void (*arrive)(struct task *task);  // It has a new intent.
    void (*perform)(struct task *self); // It carries that out.
    void (*before_exit)(struct task *self);
    void (*now_and_then)(void);

    // `wants_say` is asked at every point, and before a call that may wait for the outside: the
    // call then waits for the hand-over, however early the outside is.
    bool is_insistent;
    // It is offered every store that is kept, since it knows better which the model allows.
    bool knows_model;
} chooser;

// What this process has chosen so far.
extern struct choices {
    uint32_t handovers; // That a replay could not infer, written down or not.
    struct standing standing;
} choices;

// Returns the index of one of the options, of which there is at least one. `place` must be the same
// in a replay, and should differ from that of every other choice of its kind.
unsigned choose(enum choice_kind kind, uint64_t place, const struct options *options);

// The place of a choice that `self` makes during its present visit to a point.
uint64_t choose_place(const struct task *self);

// The choice of who runs next, whose options change while it is made: the clock may move, and
// tasks may wake. It is written down as a struct decision.
struct task *choose_next(struct task *self, enum offer offer);

// The same through `chooser.next_plainly`, as the first choice of a visit.
struct task *choose_next_plainly(struct task *self);

static inline bool choose_is_due(const struct task *self) {
    return chooser.is_insistent && chooser.wants_say(self, OFFER_NONE);
}

// An empty list, which lasts until the next call.
struct options *options_begin(void);
void options_add(struct options *options, uint64_t value);
