#include "runtime/core/outside.h"

#include <linux/futex.h>

#include "runtime/base/raw_syscall.h"
#include "runtime/core/clock.h"
#include "runtime/core/events.h"
#include "runtime/core/queue.h"
#include "runtime/memory/arena.h"

// An alert cannot interrupt a poll in another thread, so no wait is longer than this.
#define LONGEST_WAIT_NS NS_PER_MILLISECOND

struct outside outside;

static struct {
    struct pollfd *items;
    unsigned count, capacity;
} polled;

void wait_alert(void) {
    atomic_store(&outside.is_alerted, 1);
    RAW_SYSCALL(SYS_futex, &outside.is_alerted, FUTEX_WAKE_PRIVATE, 1);
}

void outside_return(struct task *task) {
    task->carrier.next_returning = atomic_load(&outside.returning);
    while (!atomic_compare_exchange_weak(&outside.returning, &task->carrier.next_returning, task)) {
    }
    wait_alert();
}

void outside_collect(void) {
    if (!atomic_exchange(&outside.is_alerted, 0))
        return;
    for (struct task *task = atomic_exchange(&outside.returning, NULL); task;
         task = task->carrier.next_returning) {
        if (!task->key) {
            task_register(task, NULL, 0);
            queue_add(task);
        } else if (task->state == TASK_LOOSE) {
            queue_set_state(task, TASK_READY);
        }
    }
    event_alerted();
}

static bool is_blocked_on_poll(const struct task *task) {
    return task->state == TASK_BLOCKED && wait_is_polled(task->wait) && !task->is_proxy;
}

bool outside_is_awaited(void) {
    for (unsigned i = 0; queue.polled_count && i < tasks.live.count; i++) {
        const struct task *task = tasks.live.items[i];
        if (task->state == TASK_BLOCKED && wait_is_outside(task->wait))
            return true;
    }
    return queue.loose_count > 0 || (outside.has_helpers && carriers_are_unknown());
}

static void add_descriptors(const struct wait *wait) {
    unsigned needed = polled.count + (unsigned)wait->descriptor_count;
    polled.items = arena_grow(polled.items, sizeof *polled.items, &polled.capacity, needed);
    for (nfds_t i = 0; i < wait->descriptor_count; i++)
        polled.items[polled.count++] =
            (struct pollfd){.fd = wait->descriptors[i].fd, .events = wait->descriptors[i].events};
}

static void poll_added(uint64_t timeout_ns) {
    struct timespec timeout = clock_span(timeout_ns);
    if (polled.count)
        RAW_SYSCALL(SYS_ppoll, polled.items, polled.count, &timeout);
    else if (timeout_ns)
        RAW_SYSCALL(SYS_futex, &outside.is_alerted, FUTEX_WAIT_PRIVATE, 0, &timeout);
}

static bool has_events(const struct pollfd *descriptors, nfds_t count) {
    for (nfds_t i = 0; i < count; i++)
        if (descriptors[i].revents)
            return true;
    return false;
}

static void wake_ready(uint64_t timeout_ns, bool retries) {
    polled.count = 0;
    for (unsigned i = 0; queue.polled_count && i < tasks.live.count; i++)
        if (is_blocked_on_poll(tasks.live.items[i]))
            add_descriptors(tasks.live.items[i]->wait);
    poll_added(timeout_ns);

    const struct pollfd *results = polled.items;
    for (unsigned i = 0; queue.polled_count && i < tasks.live.count; i++) {
        struct task *task = tasks.live.items[i];
        if (!is_blocked_on_poll(task))
            continue;
        const struct wait *wait = task->wait;
        bool is_ready = has_events(results, wait->descriptor_count);
        results += wait->descriptor_count;
        if (!is_ready && wait->is_ready)
            is_ready = wait->is_ready(wait->state);
        else if (!wait->descriptor_count)
            is_ready = retries;
        if (is_ready)
            queue_set_state(task, TASK_READY);
    }
}

void outside_poll(bool retries) {
    if (queue.polled_count)
        wake_ready(0, retries);
}

void wait_poll(void) { outside_poll(false); }

void outside_meet_peers(unsigned stirs) {
    if (LIKELY(!outside.has_peers))
        return;
    stirs |= outside.stirs;
    outside.stirs = 0;
    event_meet_peers(stirs);
}

static uint64_t shortened(uint64_t ns) {
    if (atomic_load(&outside.is_alerted))
        return 0;
    return ns < LONGEST_WAIT_NS ? ns : LONGEST_WAIT_NS;
}

uint64_t outside_wait(uint64_t most_ns) {
    uint64_t start = clock_real_ns();
    outside.wait_count++;
    outside_meet_peers(0);
    uint64_t timeout_ns = shortened(most_ns);
    wake_ready(timeout_ns, timeout_ns > 0);
    outside_collect();
    outside_meet_peers(STIR_IDLE | STIR_MEMORY | STIR_KERNEL);
    uint64_t waited_ns = clock_real_ns() - start;
    outside.waited_ns += waited_ns;
    return waited_ns;
}

static bool poll_one(const struct wait *wait, uint64_t timeout_ns) {
    polled.count = 0;
    if (wait)
        add_descriptors(wait);
    poll_added(timeout_ns);
    return has_events(polled.items, polled.count);
}

bool outside_is_ready(const struct wait *wait) {
    return poll_one(wait, 0) || (wait->is_ready && wait->is_ready(wait->state));
}

uint64_t outside_wait_on(const struct wait *wait, uint64_t most_ns) {
    uint64_t start = clock_real_ns();
    outside.wait_count++;
    outside_meet_peers(0);
    poll_one(wait, shortened(most_ns));
    outside_collect();
    outside_meet_peers(STIR_IDLE);
    return clock_real_ns() - start;
}
