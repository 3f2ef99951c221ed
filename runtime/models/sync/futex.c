#include "runtime/models/sync/futex.h"

#include <errno.h>
#include <linux/futex.h>

#include "runtime/base/raw_syscall.h"
#include "runtime/base/run.h"
#include "runtime/core/events.h"
#include "runtime/core/queue.h"
#include "runtime/core/span.h"
#include "runtime/core/turn.h"
#include "runtime/core/wait.h"
#include "runtime/models/libc/peers.h"
#include "runtime/models/sync/sleepers.h"
#include "runtime/models/weak/atomics.h"
#include "runtime/observers/races/sync.h"
#include "runtime/observers/races/vector_clock.h"
#include "runtime/processes/proxies.h"
#include "runtime/processes/shared_memory.h"

struct futex {
    const volatile uint32_t *word;
    uint32_t value;
    bool is_shared; // With another process. libstdc++ leaves out the private flag on any memory.
};

static bool has_changed(void *state) {
    const struct futex *futex = state;
    return *futex->word != futex->value;
}

// The wake of a process that is not scheduled would pass us by.
static bool may_have_been_woken(void *state) { return !peers_wake_by_name() && has_changed(state); }

static struct table wakes; // Counted only in an exhaustive search.

static uint64_t wakes_of(const void *word) {
    const struct table_slot *slot = table_find(&wakes, (uintptr_t)word);
    return slot ? slot->number : 0;
}

static long sleep_on(struct task *self, struct futex *futex, uint64_t deadline_ns, uint32_t bits) {
    const void *word = (const void *)futex->word;
    wait_point(self, "futex", OP_WAIT, word);
    uint64_t wakes_before = wakes_of(word);
    if ((this_run.keeps_stores ? atomics_load_futex(self, futex->word) : *futex->word) !=
        futex->value)
        return -EAGAIN;
    // An exhaustive search has let other threads move since the first point. A wake of theirs may
    // have come just after the kernel's look at the word.
    if (run_is_exhaustive())
        wait_point(self, "futex", OP_WAIT, word);
    if (wakes_of(word) != wakes_before) {
        sync_acquire(self, word, EDGE_HAPPENS);
        return 0;
    }
    struct wait wait = {.call = "futex",
                        .operation = OP_WAIT,
                        .object = word,
                        .state = futex,
                        .deadline_ns = deadline_ns,
                        .flags = WAIT_NO_POINT | WAIT_INTERRUPTIBLE};
    if (deadline_ns != WAIT_NEVER && !plan_has(PLAN_FIRST_MODELS))
        wait.flags |= WAIT_NEVER_RESTARTS;
    if (run_model() != MODEL_SC)
        wait.flags |= WAIT_MAY_BE_SPURIOUS;
    if (futex->is_shared) {
        wait.flags |= WAIT_FOR_PEERS | WAIT_AWAITS_WAKE;
        wait.is_ready = may_have_been_woken;
    }
    int error = sleepers_wait(self, &wait, bits);
    if (!error)
        sync_acquire(self, word, EDGE_HAPPENS);
    return error == EAGAIN ? 0 : -error;
}

static long wake(struct task *self, const struct futex *futex, uint32_t count, uint32_t bits) {
    const void *word = (const void *)futex->word;
    unsigned woken = sleepers_wake(self, word, count, bits);
    if (run_is_exhaustive())
        table_slot(&wakes, (uintptr_t)word)->number++;
    if (woken || run_is_exhaustive())
        sync_release(self, word, EDGE_HAPPENS);
    for (struct task *other;
         futex->is_shared && woken < count && (other = proxy_next_sleeper(word, NULL));) {
        proxy_wake(other);
        woken += bits == ~0U; // Its own bits are unknown, so that may have been a spurious wake.
    }
    if (!futex->is_shared || woken >= count)
        return woken;
    long others = RAW_SYSCALL(SYS_futex, word, FUTEX_WAKE_BITSET, count - woken, NULL, NULL, bits);
    return woken + (others > 0 ? others : 0);
}

static long call_kernel(struct task *self, const long *a) {
    runtime_leave_quietly(self);
    long result = raw_syscall(SYS_futex, a[0], a[1], a[2], a[3], a[4], a[5]);
    runtime_enter();
    event_ran_unseen(self);
    return result;
}

// Priority inheritance is left to the kernel, which needs the deadline by its own clock.
static long call_kernel_until(struct task *self, const long *a, clockid_t clock) {
    struct timespec at = {0};
    if (a[3])
        at = clock_for_kernel(clock, (const struct timespec *)a[3]);
    long result = call_kernel(self, (long[]){a[0], a[1], a[2], a[3] ? (long)&at : 0, a[4], a[5]});
    if (result == -ETIMEDOUT)
        queue_advance_clock(clock_deadline_at(clock, (const struct timespec *)a[3]));
    return result;
}

long futex_call(struct task *self, const long arguments[6]) {
    struct futex futex = {.word = (uint32_t *)arguments[0], .value = (uint32_t)arguments[2]};
    int flags = (int)arguments[1], command = flags & FUTEX_CMD_MASK;
    const struct timespec *time = (const struct timespec *)arguments[3];
    uint32_t second_count = (uint32_t)arguments[3], last = (uint32_t)arguments[5];
    struct futex second = {.word = (uint32_t *)arguments[4]};
    if (!futex.word || (uintptr_t)futex.word % sizeof(uint32_t))
        return call_kernel(self, arguments);
    futex.is_shared =
        !(flags & FUTEX_PRIVATE_FLAG) && shared_memory_find(futex.word) && peers_exist();
    uint32_t bits = command == FUTEX_WAIT_BITSET || command == FUTEX_WAKE_BITSET ? last : ~0U;
    if (!bits)
        return -EINVAL;
    clockid_t clock = flags & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC;

    switch (command) {
    case FUTEX_WAIT:
    case FUTEX_WAIT_BITSET:
        if (time && !span_is_valid(time))
            return -EINVAL;
        return sleep_on(self, &futex,
                        command == FUTEX_WAIT ? clock_deadline_after(time)
                                              : clock_deadline_at(clock, time),
                        bits);
    case FUTEX_WAKE:
    case FUTEX_WAKE_BITSET:
        wait_point_by_name(self, "futex", OP_SIGNAL, (const void *)futex.word);
        return wake(self, &futex, futex.value ? futex.value : 1, bits);
    case FUTEX_REQUEUE:
    case FUTEX_CMP_REQUEUE: {
        if (!second.word)
            return -EFAULT;
        wait_point(self, "futex", OP_SIGNAL, (const void *)futex.word);
        if (command == FUTEX_CMP_REQUEUE && *futex.word != last)
            return -EAGAIN;
        long woken = wake(self, &futex, futex.value, bits);
        return woken + sleepers_move((void *)futex.word, (void *)second.word, second_count);
    }
    case FUTEX_WAKE_OP: {
        // The kernel does the arithmetic. Waking the second word regardless is merely spurious.
        wait_point(self, "futex", OP_SIGNAL, (const void *)futex.word);
        long result = call_kernel(self, arguments);
        if (result < 0)
            return result;
        return result + wake(self, &futex, futex.value, bits) +
               wake(self, &second, second_count, bits);
    }
    case FUTEX_LOCK_PI:
        return call_kernel_until(self, arguments, CLOCK_REALTIME);
    case FUTEX_LOCK_PI2:
    case FUTEX_WAIT_REQUEUE_PI:
        return call_kernel_until(self, arguments, clock);
    default:
        return call_kernel(self, arguments);
    }
}
