#include "runtime/observers/races/lanes.h"

#include "runtime/base/mix.h"
#include "runtime/base/run.h"
#include "runtime/memory/arena.h"
#include "runtime/observers/bugs/steps.h"
#include "runtime/observers/races/segment.h"
#include "runtime/observers/races/sync.h"
#include "runtime/observers/races/watch.h"
#include "runtime/program/module.h"

#define SWAP(one, other)                                                                           \
    do {                                                                                           \
        __typeof__(one) kept = (one);                                                              \
        (one) = (other);                                                                           \
        (other) = kept;                                                                            \
    } while (0)

static struct {
    uint32_t fibers;
    struct table handlers;    // By thread and signal.
    struct table interrupted; // By a handler's lane: the lane that it last interrupted.
} lanes;

static struct task *make(struct task *self, uint32_t label) {
    struct task *lane = arena_keep(sizeof *lane);
    task_register_lane(lane, self, label);
    tasks.unjoined++;
    return lane;
}

static bool is_free(const struct task *lane) { return lane->player->state == TASK_ENDED; }

// Returns the task that now keeps the lane that `self` has left.
static struct task *trade(struct task *self, struct task *lane, bool is_ordered, unsigned reason) {
    struct task *keeper = lane->player;
    if (plan_has(PLAN_DESCRIBE))
        steps_note_lane(self, lane, reason);
    struct task_history *own = task_history(self), *other = task_history(keeper);
    if (plan_has(PLAN_CHECK)) {
        if (is_ordered)
            vector_clock_join(&other->clock, &own->clock, EDGE_HAPPENS);
        vector_clock_tick(&own->clock, self->lane);
        vector_clock_tick(&other->clock, keeper->lane);
        segment_close(self);
    }
    SWAP(own->clock, other->clock);
    SWAP(own->at_release_fence, other->at_release_fence);
    SWAP(own->before_acquire_fence, other->before_acquire_fence);
    SWAP(self->lane, keeper->lane);
    task_lane(self)->player = self;
    task_lane(keeper)->player = keeper;
    keeper->runs_on = self->key;
    return keeper;
}

struct task *lanes_make_fiber(struct task *self) {
    struct task *fiber =
        make(self, (uint32_t)LABEL_FIBER << LABEL_SIGNAL_SHIFT | (++lanes.fibers & LABEL_NUMBER));
    fiber->created_at = __conzz_thread.position & POSITION_MASK;
    tasks.has_fibers = true;
    sync_spawn(self, fiber);
    return fiber;
}

void lanes_switch_to_fiber(struct task *self, struct task *fiber, bool is_ordered) {
    if (!is_free(fiber))
        return;
    struct task *keeper = trade(self, fiber, is_ordered, DECISION_SWITCHES_FIBER);
    SWAP(self->locks, keeper->locks);
    SWAP(self->lock_count, keeper->lock_count);
    SWAP(self->lock_capacity, keeper->lock_capacity);
    SWAP(task_history(self)->large_lockset, task_history(keeper)->large_lockset);
    task_history(self)->locks_placed = task_history(keeper)->locks_placed = 0;
}

// Only this run's schedule orders a handler with its thread, so their conflicts are candidates.
struct task *lanes_enter_handler(struct task *self, int signal) {
    struct table_slot *slot = table_slot(&lanes.handlers, mix(self->key, (uint64_t)signal));
    if (!slot->pointer)
        slot->pointer = make(self, (uint32_t)signal << LABEL_SIGNAL_SHIFT | self->label);
    struct task *handler = slot->pointer, *interrupted = task_lane(self);
    if (!is_free(handler))
        return NULL;
    table_slot(&lanes.interrupted, (uintptr_t)handler)->pointer = interrupted;
    struct task *keeper = trade(self, handler, true, DECISION_INTERRUPTS);
    if (self->is_interrupted) {
        keeper->intent = self->intent;
        watch_add(keeper);
    }
    self->is_interrupted = false;
    return interrupted;
}

void lanes_leave_handler(struct task *self, struct task *interrupted) {
    if (!interrupted || !lane_is_handler(task_lane(self)) || !is_free(interrupted))
        return;
    watch_remove(interrupted->player);
    trade(self, interrupted, true, DECISION_RETURNS);
}

void lanes_leave_handlers(struct task *self) {
    for (struct task *lane = NULL; lane != task_lane(self) && lane_is_handler(task_lane(self));) {
        lane = task_lane(self);
        lanes_leave_handler(self, table_find(&lanes.interrupted, (uintptr_t)lane)->pointer);
    }
}

void lanes_end(struct task *self) {
    lanes_leave_handlers(self);
    if (self->lane != self->number)
        lanes_switch_to_fiber(self, self, true);
}
