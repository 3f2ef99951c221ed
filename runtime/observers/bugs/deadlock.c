#include "runtime/observers/bugs/deadlock.h"

#include "runtime/core/clock.h"
#include "runtime/core/queue.h"
#include "runtime/core/wait.h"
#include "runtime/log/limit.h"
#include "runtime/observers/bugs/bug.h"
#include "runtime/observers/bugs/identity.h"

// A suspect has then outlasted two million steps, or two thousand idle moments.
enum { SUSPECT_CHECKS = 2000, MOST_THREADS_SHOWN = 32 };

// A thread in a cycle that another thread may yet break.
static struct suspect {
    struct task *task;
    uint32_t steps, checks;
} suspect;

static bool is_stuck(const struct task *task) {
    return task->state == TASK_BLOCKED && task->wait->deadline_ns == WAIT_NEVER &&
           !(task->wait->flags & WAIT_OUTSIDE);
}

static struct task *blocker_of(const struct task *task) {
    const struct wait *wait = task->wait;
    return wait && wait->blocker ? wait->blocker(wait) : NULL;
}

// Returns the length of the cycle of waits through `start`, or 0.
static unsigned cycle_length(const struct task *start) {
    const struct task *task = start;
    for (unsigned length = 1; length <= tasks.live.count && task && is_stuck(task); length++) {
        task = blocker_of(task);
        if (task == start)
            return length;
    }
    return 0;
}

// The threads that are the bug name it; those that merely wait for them come after.
static _Noreturn void report(enum bug_kind kind, const struct task_list *culprits, bool shows_all) {
    struct task_list shown = {0};
    for (unsigned i = 0; i < culprits->count; i++)
        task_list_append(&shown, culprits->items[i]);
    for (unsigned i = 0; shows_all && i < tasks.live.count; i++) {
        bool is_listed = false;
        for (unsigned j = 0; j < culprits->count; j++)
            is_listed |= culprits->items[j] == tasks.live.items[i];
        if (!is_listed)
            task_list_append(&shown, tasks.live.items[i]);
    }
    if (shown.count > MOST_THREADS_SHOWN) {
        shown.count = MOST_THREADS_SHOWN;
        limit_reached(LIMIT_REPORT);
    }

    bug_begin(kind, PROOF_OBSERVED, 0);
    for (unsigned i = 0; i < shown.count; i++) {
        const struct task *task = shown.items[i];
        bool is_blocked = task->state == TASK_BLOCKED;
        const struct task *blocker = blocker_of(task);
        bool has_object = is_blocked && task->intent.operation != OP_JOIN;
        bug_add_actor(&(struct actor){.role = is_blocked ? ROLE_WAITING : ROLE_FAILING,
                                      .task = task,
                                      .other = blocker,
                                      .position = task->intent.point->position,
                                      .address = has_object ? task->intent.object : 0,
                                      .operation = is_blocked ? task->wait->call : "spin"});
    }
    for (unsigned i = 0; i < shown.count; i++) {
        const struct task *task = shown.items[i];
        const struct task *blocker = blocker_of(task);
        bug_add_task(task, task->locks, task->lock_count);
        if (blocker)
            bug_add_task(blocker, blocker->locks, blocker->lock_count);
    }
    bug_commit(identity_of_standstill(culprits->items, culprits->count));
    bug_end_run();
}

static _Noreturn void report_cycle(struct task *start) {
    struct task_list cycle = {0};
    struct task *task = start;
    do {
        task_list_append(&cycle, task);
        task = blocker_of(task);
    } while (task != start);
    report(BUG_DEADLOCK, &cycle, false);
}

static bool may_be_cancelled(const struct task *task) {
    return !task->cancel_disabled &&
           ((task->wait->flags & WAIT_CANCELLABLE) || task->cancel_asynchronous);
}

static bool is_suspect_stuck(void) {
    return suspect.task && suspect.task->steps == suspect.steps && cycle_length(suspect.task);
}

void deadlock_check_cycle(struct task *self) {
    unsigned length = cycle_length(self);
    if (!length)
        return;
    bool has_way_out = length == 1;
    for (const struct task *task = self; length--; task = blocker_of(task))
        has_way_out |= may_be_cancelled(task);
    if (!has_way_out)
        report_cycle(self);
    if (!is_suspect_stuck())
        suspect = (struct suspect){.task = self, .steps = self->steps};
}

void deadlock_check_suspect(void) {
    if (!suspect.task)
        return;
    if (is_suspect_stuck()) {
        if (++suspect.checks >= SUSPECT_CHECKS)
            report_cycle(suspect.task);
        return;
    }
    suspect.task = NULL;
    for (unsigned i = 0; i < tasks.live.count && !suspect.task; i++)
        deadlock_check_cycle(tasks.live.items[i]);
}

void deadlock_check_at_exit(void) {
    if (is_suspect_stuck() && cycle_length(suspect.task) > 1)
        report_cycle(suspect.task);
}

void deadlock_report_standstill(void) {
    struct task_list culprits = {0};
    for (unsigned i = 0; i < tasks.live.count; i++) {
        struct task *task = tasks.live.items[i];
        const struct task *blocker = blocker_of(task);
        if (!blocker || blocker->state == TASK_ENDED || cycle_length(task))
            task_list_append(&culprits, task);
    }
    report(BUG_DEADLOCK, &culprits, true);
}

void deadlock_report_livelock(void) { report(BUG_LIVELOCK, &queue.ready, true); }
