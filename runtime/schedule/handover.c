#include "runtime/schedule/handover.h"

#include <errno.h>
#include <linux/futex.h>

#include "runtime/base/raw_syscall.h"
#include "runtime/schedule/clock.h"
#include "runtime/shortcut/in_place/fibers.h"

void handover_give(struct thread *next) {
    if (in_place_is_active) {
        fiber_choose_next(next->tid);
        return;
    }
    atomic_store_explicit(&next->baton, 1, memory_order_release);
    RAW_SYSCALL(SYS_futex, &next->baton, FUTEX_WAKE_PRIVATE, 1);
}

bool handover_await(struct thread *self, uint64_t timeout_ns) {
    if (in_place_is_active) {
        fiber_yield();
        return true;
    }
    struct timespec timeout = clock_span(timeout_ns);
    while (!atomic_load_explicit(&self->baton, memory_order_acquire))
        if (RAW_SYSCALL(SYS_futex, &self->baton, FUTEX_WAIT_PRIVATE, 0, &timeout) == -ETIMEDOUT)
            return false;
    atomic_store_explicit(&self->baton, 0, memory_order_relaxed);
    return true;
}

// From Linux 6.17 a process has a table of futexes that is sized by its cores. Older ones refuse.
void handover_expect_threads(unsigned count) {
    enum { PRCTL_FUTEX_HASH = 78, SET_SLOTS = 1 };
    static bool has_asked;
    if (!has_asked && !in_place_is_active)
        RAW_SYSCALL(SYS_prctl, PRCTL_FUTEX_HASH, SET_SLOTS, count);
    has_asked = true;
}
