#include "runtime/schedule/deadlines.h"

uint64_t deadlines_earliest_ns = WAIT_NEVER;

static struct thread_list heap; // Binary: no thread comes before its parent.

static bool is_before(const struct thread *one, const struct thread *other) {
    uint64_t one_ns = one->wait->deadline_ns, other_ns = other->wait->deadline_ns;
    return one_ns != other_ns ? one_ns < other_ns : one->number < other->number;
}

static void put(struct thread *thread, unsigned at) {
    heap.items[at] = thread;
    thread->queue_index = at;
}

// Moves the free place `at` to where `thread` belongs, and puts it there.
static void settle(struct thread *thread, unsigned at) {
    for (; at && is_before(thread, heap.items[(at - 1) / 2]); at = (at - 1) / 2)
        put(heap.items[(at - 1) / 2], at);
    for (unsigned child; (child = 2 * at + 1) < heap.count; at = child) {
        child += child + 1 < heap.count && is_before(heap.items[child + 1], heap.items[child]);
        if (!is_before(heap.items[child], thread))
            break;
        put(heap.items[child], at);
    }
    put(thread, at);
}

void deadlines_add(struct thread *thread) {
    thread_list_append(&heap, thread);
    settle(thread, heap.count - 1);
    deadlines_earliest_ns = deadlines_first()->wait->deadline_ns;
}

void deadlines_remove(const struct thread *thread) {
    struct thread *last = heap.items[--heap.count];
    if (last != thread)
        settle(last, thread->queue_index);
    deadlines_earliest_ns = heap.count ? deadlines_first()->wait->deadline_ns : WAIT_NEVER;
}

struct thread *deadlines_first(void) {
    return heap.items[0];
}

void deadlines_reset(void) {
    heap.count = 0;
    deadlines_earliest_ns = WAIT_NEVER;
}
