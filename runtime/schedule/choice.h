// runtime/schedule/choice.h: who runs next.
#pragma once

#include "common/format/plan.h"
#include "runtime/thread.h"

// What the running thread offers at a scheduling point.
enum offer {
    OFFER_QUIET, // A breakpoint's place, and no point at all unless the breakpoint acts.
    OFFER_NONE,  // It goes on, unless a breakpoint or fairness intervenes.
    OFFER_TURN,  // The policy picks.
    OFFER_YIELD, // It is polling, and the others go first.
    OFFER_FAIR,  // The thread that has waited longest goes next.
};

struct choice {
    struct thread *next;
    bool is_spurious; // `next` was woken for no reason.
};

void choice_begin(void);

// False if the running thread is sure to be chosen, which spares a lone thread the asking.
bool choice_is_open(void);

// Whether `self` has work, and a choice at OFFER_TURN cannot wake a thread or move the clock.
bool choice_is_plain(const struct thread *self);

// As choice_make(), for such a choice.
struct thread *choice_make_plain(struct thread *self);

// Returns a runnable thread, after waiting for one if need be. `self` may be in any state.
struct choice choice_make(struct thread *self, enum offer offer);

// `first` runs whenever it can for `lead` choices, and then `second` for `follow`.
void choice_favour(struct thread *first, uint16_t lead, struct thread *second, uint16_t follow);

// The choice when nothing else speaks: the thread goes on, or else the next in line does.
struct thread *choice_by_default(struct thread *self, enum offer offer);
