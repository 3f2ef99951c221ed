#include "runtime/schedule/outside.h"

#include <linux/futex.h>

#include "runtime/base/arena.h"
#include "runtime/base/raw_syscall.h"
#include "runtime/schedule/clock.h"
#include "runtime/schedule/queue.h"
#include "runtime/signals.h"

// An alert cannot interrupt a poll in another thread, so no wait is longer than this.
#define LONGEST_WAIT_NS NS_PER_MILLISECOND

_Atomic uint32_t outside_alerted;
uint32_t outside_wait_count;
uint64_t outside_waited_ns;

static _Atomic(struct thread *) returning;
static struct pollfd *polled;
static unsigned polled_count, polled_capacity;

void wait_alert(void) {
    atomic_store(&outside_alerted, 1);
    RAW_SYSCALL(SYS_futex, &outside_alerted, FUTEX_WAKE_PRIVATE, 1);
}

void outside_return(struct thread *thread) {
    thread->next_returning = atomic_load(&returning);
    while (!atomic_compare_exchange_weak(&returning, &thread->next_returning, thread)) {
    }
    wait_alert();
}

void outside_collect(void) {
    if (!atomic_exchange(&outside_alerted, 0))
        return;
    for (struct thread *thread = atomic_exchange(&returning, NULL); thread;
         thread = thread->next_returning) {
        if (!thread->key) {
            thread_register(thread, NULL, 0);
            signals_inherit(thread, NULL);
            queue_add(thread);
        } else if (thread->state == THREAD_LOOSE) {
            queue_set_state(thread, THREAD_READY);
        }
    }
    signals_collect();
}

static bool is_blocked_on_poll(const struct thread *thread) {
    return thread->state == THREAD_BLOCKED && wait_is_polled(thread->wait);
}

bool outside_is_awaited(void) {
    for (unsigned i = 0; queue_polled_count && i < threads_live.count; i++) {
        const struct thread *thread = threads_live.items[i];
        if (thread->state == THREAD_BLOCKED && (thread->wait->flags & WAIT_OUTSIDE))
            return true;
    }
    return queue_loose_count > 0;
}

static void add_descriptors(const struct wait *wait) {
    unsigned needed = polled_count + (unsigned)wait->descriptor_count;
    polled = arena_grow(polled, sizeof *polled, &polled_capacity, needed);
    for (nfds_t i = 0; i < wait->descriptor_count; i++)
        polled[polled_count++] =
            (struct pollfd){.fd = wait->descriptors[i].fd, .events = wait->descriptors[i].events};
}

static void poll_added(uint64_t timeout_ns) {
    struct timespec timeout = clock_span(timeout_ns);
    if (polled_count)
        RAW_SYSCALL(SYS_ppoll, polled, polled_count, &timeout);
    else if (timeout_ns)
        RAW_SYSCALL(SYS_futex, &outside_alerted, FUTEX_WAIT_PRIVATE, 0, &timeout);
}

static bool has_events(const struct pollfd *descriptors, nfds_t count) {
    for (nfds_t i = 0; i < count; i++)
        if (descriptors[i].revents)
            return true;
    return false;
}

// Waits that cannot say whether they are ready are tried again only after a real wait.
static void wake_ready(uint64_t timeout_ns) {
    polled_count = 0;
    for (unsigned i = 0; queue_polled_count && i < threads_live.count; i++)
        if (is_blocked_on_poll(threads_live.items[i]))
            add_descriptors(threads_live.items[i]->wait);
    poll_added(timeout_ns);

    const struct pollfd *results = polled;
    for (unsigned i = 0; queue_polled_count && i < threads_live.count; i++) {
        struct thread *thread = threads_live.items[i];
        if (!is_blocked_on_poll(thread))
            continue;
        const struct wait *wait = thread->wait;
        bool is_ready = has_events(results, wait->descriptor_count);
        results += wait->descriptor_count;
        if (!is_ready && wait->is_ready)
            is_ready = wait->is_ready(wait->state);
        else if (!wait->descriptor_count)
            is_ready = timeout_ns > 0;
        if (is_ready)
            queue_set_state(thread, THREAD_READY);
    }
}

void wait_poll(void) {
    if (queue_polled_count)
        wake_ready(0);
}

static uint64_t shortened(uint64_t ns) {
    if (atomic_load(&outside_alerted))
        return 0;
    return ns < LONGEST_WAIT_NS ? ns : LONGEST_WAIT_NS;
}

uint64_t outside_wait(uint64_t most_ns) {
    uint64_t start = clock_real_ns();
    outside_wait_count++;
    wake_ready(shortened(most_ns));
    outside_collect();
    uint64_t waited_ns = clock_real_ns() - start;
    outside_waited_ns += waited_ns;
    return waited_ns;
}

static bool poll_one(const struct wait *wait, uint64_t timeout_ns) {
    polled_count = 0;
    if (wait)
        add_descriptors(wait);
    poll_added(timeout_ns);
    return has_events(polled, polled_count);
}

bool outside_is_ready(const struct wait *wait) {
    return poll_one(wait, 0) || (wait->is_ready && wait->is_ready(wait->state));
}

uint64_t outside_wait_on(const struct wait *wait, uint64_t most_ns) {
    uint64_t start = clock_real_ns();
    outside_wait_count++;
    poll_one(wait, shortened(most_ns));
    outside_collect();
    return clock_real_ns() - start;
}
