#include "runtime/core/handover.h"

#include <errno.h>
#include <linux/futex.h>

#include "runtime/base/raw_syscall.h"
#include "runtime/base/shortcut.h"
#include "runtime/core/clock.h"
#include "runtime/core/events.h"

static void pass_baton(struct task *task, enum baton baton) {
    atomic_store_explicit(&task->carrier.baton, baton, memory_order_release);
    RAW_SYSCALL(SYS_futex, &task->carrier.baton, FUTEX_WAKE_PRIVATE, 1);
}

void handover_freeze(struct task *task) { pass_baton(task, BATON_FREEZE); }

void handover_make_porter(struct task *task) {
    if (task == task_self)
        atomic_store_explicit(&task->carrier.baton, BATON_PORTER, memory_order_relaxed);
    else
        pass_baton(task, BATON_PORTER);
}

void handover_give(struct task *next) {
    if (shortcut_is_in_place()) {
        shortcut.give_turn(next->carrier.tid);
        return;
    }
    pass_baton(next, BATON_TURN);
}

bool handover_await(struct task *self, uint64_t timeout_ns) {
    if (shortcut_is_in_place()) {
        shortcut.await_turn();
        return true;
    }
    struct timespec timeout = clock_span(timeout_ns);
    for (;;) {
        uint32_t baton = atomic_load_explicit(&self->carrier.baton, memory_order_acquire);
        if (baton == BATON_NONE) {
            if (RAW_SYSCALL(SYS_futex, &self->carrier.baton, FUTEX_WAIT_PRIVATE, BATON_NONE,
                            &timeout) == -ETIMEDOUT)
                return false;
            continue;
        }
        atomic_store_explicit(&self->carrier.baton, BATON_NONE, memory_order_relaxed);
        if (LIKELY(baton == BATON_TURN))
            return true;
        if (baton == BATON_PORTER)
            event_mind_door(self);
        else
            shortcut.freeze(self);
    }
}

// From Linux 6.17 a process has a table of futexes that is sized by its cores. Older ones refuse.
void handover_expect_threads(unsigned count) {
    enum { PRCTL_FUTEX_HASH = 78, SET_SLOTS = 1 };
    static bool has_asked;
    if (!has_asked && !shortcut_is_in_place())
        RAW_SYSCALL(SYS_prctl, PRCTL_FUTEX_HASH, SET_SLOTS, count);
    has_asked = true;
}
