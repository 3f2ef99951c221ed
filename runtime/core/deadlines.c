#include "runtime/core/deadlines.h"

#include "runtime/core/clock.h"
#include "runtime/core/wait.h"
#include "runtime/log/check.h"

struct deadlines deadlines = {.earliest_ns = WAIT_NEVER};

static bool is_before(const struct task *one, const struct task *other) {
    uint64_t one_ns = one->wait->deadline_ns, other_ns = other->wait->deadline_ns;
    return one_ns != other_ns ? one_ns < other_ns : one->number < other->number;
}

static void put(struct task *task, unsigned at) {
    deadlines.heap.items[at] = task;
    task->queue_index = at;
}

// Moves the free place `at` to where `thread` belongs, and puts it there.
static void settle(struct task *task, unsigned at) {
    for (; at && is_before(task, deadlines.heap.items[(at - 1) / 2]); at = (at - 1) / 2)
        put(deadlines.heap.items[(at - 1) / 2], at);
    for (unsigned child; (child = 2 * at + 1) < deadlines.heap.count; at = child) {
        child += child + 1 < deadlines.heap.count &&
                 is_before(deadlines.heap.items[child + 1], deadlines.heap.items[child]);
        if (!is_before(deadlines.heap.items[child], task))
            break;
        put(deadlines.heap.items[child], at);
    }
    put(task, at);
}

void deadlines_add(struct task *task) {
    task_list_append(&deadlines.heap, task);
    settle(task, deadlines.heap.count - 1);
    deadlines.earliest_ns = deadlines_first()->wait->deadline_ns;
}

void deadlines_remove(const struct task *task) {
    CHECK(task->queue_index < deadlines.heap.count &&
          deadlines.heap.items[task->queue_index] == task);
    struct task *last = deadlines.heap.items[--deadlines.heap.count];
    if (last != task)
        settle(last, task->queue_index);
    deadlines.earliest_ns =
        deadlines.heap.count ? deadlines_first()->wait->deadline_ns : WAIT_NEVER;
}

struct task *deadlines_first(void) {
    return deadlines.heap.items[0];
}

void deadlines_reset(void) {
    deadlines.heap.count = 0;
    deadlines.earliest_ns = WAIT_NEVER;
}
