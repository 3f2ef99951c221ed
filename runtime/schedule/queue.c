#include "runtime/schedule/queue.h"

#include <string.h>

#include "runtime/process.h"
#include "runtime/report/limit.h"
#include "runtime/schedule/clock.h"
#include "runtime/schedule/deadlines.h"
#include "runtime/schedule/polling.h"
#include "runtime/signals.h"

enum { BUCKET_BITS = 9 };

struct thread_list queue_ready, queue_held;
unsigned queue_loose_count, queue_polled_count;
bool queue_clock_has_jumped, queue_has_crowds;

// Lists of parked threads, by hash of the object that they wait on. The newest comes first, and its
// `previous_parked` is the oldest.
static struct thread *parked_on[1 << BUCKET_BITS];

static struct thread **bucket_of(const void *object) {
    return &parked_on[((uintptr_t)object * 0x9e3779b97f4a7c15ULL) >> (64 - BUCKET_BITS)];
}

static void enter_list(struct thread_list *list, struct thread *thread) {
    thread->queue_index = list->count;
    thread_list_append(list, thread);
}

static void leave_list(struct thread_list *list, const struct thread *thread) {
    struct thread *last = list->items[--list->count];
    last->queue_index = thread->queue_index;
    list->items[last->queue_index] = last;
}

static void leave_state(struct thread *thread) {
    switch (thread->state) {
    case THREAD_READY:
        leave_list(&queue_ready, thread);
        polling_note_departure(thread);
        break;
    case THREAD_BLOCKED:
        queue_polled_count -= wait_is_polled(thread->wait);
        if (thread->wait->deadline_ns != WAIT_NEVER)
            deadlines_remove(thread);
        break;
    case THREAD_HELD:
        leave_list(&queue_held, thread);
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
        enter_list(&queue_ready, thread);
        break;
    case THREAD_BLOCKED:
        queue_polled_count += wait_is_polled(thread->wait);
        if (thread->wait->deadline_ns != WAIT_NEVER)
            deadlines_add(thread);
        break;
    case THREAD_HELD:
        enter_list(&queue_held, thread);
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
    queue_ready.count = queue_held.count = queue_loose_count = queue_polled_count = 0;
    deadlines_reset();
    memset(parked_on, 0, sizeof parked_on);
    queue_add(self);
}

void queue_park(struct thread *thread) {
    if (!thread->wait)
        return;
    struct thread **bucket = bucket_of(thread->wait->object), *newest = *bucket;
    thread->next_parked = newest;
    thread->previous_parked = newest ? newest->previous_parked : thread;
    if (newest)
        newest->previous_parked = thread;
    *bucket = thread;
}

void queue_unpark(struct thread *thread) {
    if (!thread->previous_parked)
        return;
    struct thread **bucket = bucket_of(thread->wait->object), *next = thread->next_parked;
    (next ? next : *bucket)->previous_parked = thread->previous_parked;
    *(*bucket == thread ? bucket : &thread->previous_parked->next_parked) = next;
    thread->previous_parked = NULL;
}

struct thread *queue_next_parked(const void *object, const struct thread *after) {
    struct thread *thread = after ? after->next_parked : *bucket_of(object);
    while (thread && thread->wait->object != object)
        thread = thread->next_parked;
    return thread;
}

struct thread *queue_oldest_parked(const void *object) {
    struct thread *thread = (*bucket_of(object))->previous_parked;
    while (thread->wait->object != object)
        thread = thread->previous_parked;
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

// So that no waiter starves under newer ones.
static OUT_OF_LINE void wake_oldest(const void *object) {
    wait_wake_thread(queue_oldest_parked(object));
    queue_has_crowds = true;
    limit_reached_in_run(LIMIT_CROWDS);
}

void queue_wake_some(const void *object) {
    struct thread *thread = NULL;
    for (unsigned seen = 0; (thread = queue_next_parked(object, thread)) && seen < CROWD_THREADS;
         seen++)
        wait_wake_thread(thread);
    if (UNLIKELY(thread))
        wake_oldest(object);
}

void queue_exclude(const void *object) {
    struct thread *thread = NULL;
    for (unsigned seen = 0; (thread = queue_next_parked(object, thread)) && seen < CROWD_THREADS;
         seen++)
        if (thread->state == THREAD_READY && thread->wait->deadline_ns == WAIT_NEVER &&
            !thread->errands)
            queue_set_state(thread, THREAD_BLOCKED);
}

uint64_t queue_earliest_deadline(void) {
    return timers_next_ns < deadlines_earliest_ns ? timers_next_ns : deadlines_earliest_ns;
}

void queue_expire(void) {
    if (clock_now_ns >= timers_next_ns)
        timers_fire();
    while (deadlines_earliest_ns <= clock_now_ns && deadlines_earliest_ns != WAIT_NEVER) {
        struct thread *thread = deadlines_first();
        thread->wait->timed_out = true;
        queue_set_state(thread, THREAD_READY);
    }
}

void queue_advance_clock(uint64_t to_ns) {
    if (to_ns > clock_now_ns) {
        if (queue_held.count || queue_ready.count > polling_count)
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
