// runtime/choosers/usual.h: what is chosen when neither a plan nor a witness says otherwise.
#pragma once

#include "runtime/core/choose.h"

// The task goes on, or else the next in line does.
struct task *usual_next(struct task *self, enum offer offer);

// Among the runnable tasks. NULL if there is none.
struct task *usual_longest_waiting(bool must_have_work);

// By the seed and the place alone, so that a replay can repeat a choice that it was not given.
unsigned usual_pick(enum choice_kind kind, uint64_t place, const struct options *options);
