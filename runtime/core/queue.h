// runtime/core/queue.h: which threads can run, and the deadlines of those that cannot.
#pragma once

#include "runtime/core/outside.h"

extern struct queue {
    struct task_list ready; // TASK_READY ones, the running one included.
    struct task_list held;  // TASK_HELD ones. The last takes the place of one that leaves.
    unsigned loose_count;
    unsigned polled_count; // Blocked threads that only a poll of the outside wakes.
    bool has_crowds;       // queue_wake_some() has left a thread blocked.
} queue;

static inline bool task_has_work(const struct task *task) {
    return task->state == TASK_READY && !task->polling.is_polling;
}

static inline bool wait_is_polled(const struct wait *wait) {
    return wait->descriptor_count || (wait->flags & WAIT_OUTSIDE);
}

static inline bool task_waits_outside(const struct task *task) {
    return task->wait && wait_is_outside(task->wait);
}

// A thread that blocks has its `wait` set.
void queue_set_state(struct task *task, enum task_state state);

// For a thread that is in no state yet.
void queue_add(struct task *task);

// After a fork: `self` alone is left.
void queue_forked(struct task *self);

// Lists a thread that has a `wait` as parked on its object, in whatever state, or no longer.
// A waker may take it off the list before it runs.
void queue_park(struct task *task);
void queue_unpark(struct task *task);

// Walks the threads parked on `object`, from `after` = NULL until it returns NULL.
struct task *queue_next_parked(const void *object, const struct task *after);

// The last of that walk, which is not empty.
struct task *queue_oldest_parked(const void *object);

// As wait_wake(), for WAIT_ONE_AT_A_TIME waits. Of a crowd it wakes only the newest CROWD_TASKS
// and the oldest, so whoever takes the object and leaves it free for more calls this again.
void queue_wake_some(const void *object);

// Whether the wait may be blocked although an attempt would succeed.
static inline bool wait_may_be_passed_over(const struct wait *wait) {
    return queue.has_crowds && (wait->flags & WAIT_ONE_AT_A_TIME);
}

// `object` has just been taken: threads that were about to try for it would only block.
void queue_exclude(const void *object);

// Wakes the threads whose deadline has passed, and fires timers.
void queue_expire(void);

// The earliest deadline or timer, exactly; or WAIT_NEVER.
uint64_t queue_earliest_deadline(void);

// Moves the clock forward. That is a stall if it passes a thread that has work to do.
void queue_advance_clock(uint64_t to_ns);

// Whether the plan's stall limit allows a jump to `to_ns`.
bool queue_may_stall_until(uint64_t to_ns);

// Whether the lists and counts agree with every live task's state.
bool queue_is_sound(void);
