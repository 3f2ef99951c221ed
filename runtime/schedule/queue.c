#include "runtime/schedule/queue.h"

#include <string.h>

#include "runtime/process.h"
#include "runtime/schedule/clock.h"
#include "runtime/schedule/polling.h"
#include "runtime/signals.h"

enum { BUCKET_BITS = 9 };

struct thread_list queue_ready;
unsigned queue_held_count, queue_loose_count, queue_polled_count;
uint64_t queue_next_deadline_ns = WAIT_NEVER;
bool queue_clock_has_jumped;

// Lists of parked threads, by hash of the object that they wait on.
static struct thread *parked_on[1 << BUCKET_BITS];

static struct thread **bucket_of(const void *object) {
    return &parked_on[((uintptr_t)object * 0x9e3779b97f4a7c15ULL) >> (64 - BUCKET_BITS)];
}

static void leave_state(struct thread *thread) {
    switch (thread->state) {
    case THREAD_READY: {
        struct thread *last = queue_ready.items[--queue_ready.count];
        last->ready_index = thread->ready_index;
        queue_ready.items[last->ready_index] = last;
        polling_note_departure(thread);
        break;
    }
    case THREAD_BLOCKED:
        queue_polled_count -= wait_is_polled(thread->wait);
        break;
    case THREAD_HELD:
        queue_held_count--;
        break;
    case THREAD_LOOSE:
        queue_loose_count--;
        break;
    case THREAD_ENDED:
        break;
    }
}

OUT_OF_LINE void queue_set_state(struct thread *thread, enum thread_state state) {
    leave_state(thread);
    thread->state = state;
    switch (state) {
    case THREAD_READY:
        thread->ready_index = queue_ready.count;
        thread_list_append(&queue_ready, thread);
        break;
    case THREAD_BLOCKED:
        queue_polled_count += wait_is_polled(thread->wait);
        if (thread->wait->deadline_ns < queue_next_deadline_ns)
            queue_next_deadline_ns = thread->wait->deadline_ns;
        break;
    case THREAD_HELD:
        queue_held_count++;
        break;
    case THREAD_LOOSE:
        queue_loose_count++;
        break;
    case THREAD_ENDED:
        break;
    }
}

void queue_add(struct thread *thread) {
    thread->state = THREAD_ENDED;
    queue_set_state(thread, THREAD_READY);
}

void queue_reset(struct thread *self) {
    queue_ready.count = queue_held_count = queue_loose_count = queue_polled_count = 0;
    memset(parked_on, 0, sizeof parked_on);
    queue_add(self);
}

void queue_park(struct thread *thread) {
    if (!thread->wait)
        return;
    thread->parked_link = bucket_of(thread->wait->object);
    thread->next_parked = *thread->parked_link;
    if (thread->next_parked)
        thread->next_parked->parked_link = &thread->next_parked;
    *thread->parked_link = thread;
}

void queue_unpark(struct thread *thread) {
    if (!thread->wait)
        return;
    *thread->parked_link = thread->next_parked;
    if (thread->next_parked)
        thread->next_parked->parked_link = thread->parked_link;
}

struct thread *queue_next_parked(const void *object, const struct thread *after) {
    struct thread *thread = after ? after->next_parked : *bucket_of(object);
    while (thread && thread->wait->object != object)
        thread = thread->next_parked;
    return thread;
}

void wait_wake_thread(struct thread *thread) {
    if (thread->state == THREAD_BLOCKED)
        queue_set_state(thread, THREAD_READY);
}

void wait_wake(const void *object) {
    for (struct thread *thread = NULL; (thread = queue_next_parked(object, thread));)
        wait_wake_thread(thread);
}

void queue_exclude(const void *object) {
    for (struct thread *thread = NULL; (thread = queue_next_parked(object, thread));)
        if (thread->state == THREAD_READY && thread->wait->deadline_ns == WAIT_NEVER &&
            !thread->errands)
            queue_set_state(thread, THREAD_BLOCKED);
}

uint64_t queue_earliest_deadline(void) {
    if (queue_next_deadline_ns != WAIT_NEVER) {
        queue_next_deadline_ns = WAIT_NEVER;
        for (unsigned i = 0; i < threads_live.count; i++) {
            const struct thread *thread = threads_live.items[i];
            if (thread->state == THREAD_BLOCKED &&
                thread->wait->deadline_ns < queue_next_deadline_ns)
                queue_next_deadline_ns = thread->wait->deadline_ns;
        }
    }
    return timers_next_ns < queue_next_deadline_ns ? timers_next_ns : queue_next_deadline_ns;
}

void queue_expire(void) {
    if (clock_now_ns >= timers_next_ns)
        timers_fire();
    if (clock_now_ns < queue_next_deadline_ns)
        return;
    for (unsigned i = 0; i < threads_live.count; i++) {
        struct thread *thread = threads_live.items[i];
        if (thread->state == THREAD_BLOCKED && thread->wait->deadline_ns <= clock_now_ns) {
            thread->wait->timed_out = true;
            queue_set_state(thread, THREAD_READY);
        }
    }
    queue_earliest_deadline();
}

void queue_advance_clock(uint64_t to_ns) {
    if (to_ns > clock_now_ns) {
        if (queue_held_count || queue_ready.count > polling_count)
            clock_stall_ns += to_ns - clock_now_ns;
        clock_now_ns = to_ns;
        queue_clock_has_jumped = true;
    }
    queue_expire();
}

bool queue_may_stall_until(uint64_t to_ns) {
    uint64_t limit = process_settings.max_stall_ns;
    return to_ns <= clock_now_ns ||
           (clock_stall_ns <= limit && to_ns - clock_now_ns <= limit - clock_stall_ns);
}
