// runtime/observers/races/lanes.h: fibers and signal handlers, each with a history of its own.
//
// The scheduler knows only threads. A thread that changes lanes (core/task.h) trades its history
// with the task that kept the other lane's, so the checks need not know of this.
#pragma once

#include "runtime/core/task.h"

struct task *lanes_make_fiber(struct task *self);
// Does nothing if another thread is in that lane.
void lanes_switch_to_fiber(struct task *self, struct task *fiber, bool is_ordered);

// Around a handler. The first returns what the second takes. If the thread `is_interrupted`, the
// access that it was about to make is watched meanwhile.
struct task *lanes_enter_handler(struct task *self, int signal);
void lanes_leave_handler(struct task *self, struct task *interrupted);

// The thread jumps out of any handlers that it is in.
void lanes_leave_handlers(struct task *self);
// It ends, and whoever joins it learns of all that it did.
void lanes_end(struct task *self);

static inline bool lane_is_handler(const struct task *lane) {
    return lane->label >> LABEL_SIGNAL_SHIFT && lane->label >> LABEL_SIGNAL_SHIFT != LABEL_FIBER;
}

// Whether two accesses were made on one thread, in two lanes.
static inline bool lanes_share_thread(const struct task *one, const struct task *other) {
    return one != other && one->runs_on == other->runs_on;
}
