#include "runtime/schedule/deadlock.h"

#include <sys/stat.h>

#include "runtime/base/raw_syscall.h"
#include "runtime/coverage/context.h"
#include "runtime/process.h"
#include "runtime/report/bug.h"
#include "runtime/report/limit.h"
#include "runtime/schedule/queue.h"

enum { SUSPECT_CHECKS = 2000, MOST_THREADS_SHOWN = 32 };

// A thread in a cycle that another thread may yet break.
static struct suspect {
    struct thread *thread;
    uint32_t steps, checks;
} suspect;

static bool is_stuck(const struct thread *thread) {
    return thread->state == THREAD_BLOCKED && thread->wait->deadline_ns == WAIT_NEVER &&
           !(thread->wait->flags & WAIT_OUTSIDE);
}

static struct thread *blocker_of(const struct thread *thread) {
    const struct wait *wait = thread->wait;
    return wait && wait->blocker ? wait->blocker(wait) : NULL;
}

// Returns the length of the cycle of waits through `start`, or 0.
static unsigned cycle_length(const struct thread *start) {
    const struct thread *thread = start;
    for (unsigned length = 1; length <= threads_live.count && thread && is_stuck(thread);
         length++) {
        thread = blocker_of(thread);
        if (thread == start)
            return length;
    }
    return 0;
}

// The threads that are the bug name it; those that merely wait for them come after.
static _Noreturn void report(enum bug_kind kind, const struct thread_list *culprits,
                             bool shows_all) {
    struct thread_list shown = {0};
    for (unsigned i = 0; i < culprits->count; i++)
        thread_list_append(&shown, culprits->items[i]);
    for (unsigned i = 0; shows_all && i < threads_live.count; i++) {
        bool is_listed = false;
        for (unsigned j = 0; j < culprits->count; j++)
            is_listed |= culprits->items[j] == threads_live.items[i];
        if (!is_listed)
            thread_list_append(&shown, threads_live.items[i]);
    }
    if (shown.count > MOST_THREADS_SHOWN) {
        shown.count = MOST_THREADS_SHOWN;
        limit_reached(LIMIT_REPORT);
    }

    bug_begin(kind, PROOF_OBSERVED, 0);
    for (unsigned i = 0; i < shown.count; i++) {
        const struct thread *thread = shown.items[i];
        bool is_blocked = thread->state == THREAD_BLOCKED;
        const struct thread *blocker = blocker_of(thread);
        bool has_object = is_blocked && thread->intent.operation != OP_JOIN;
        bug_add_actor(&(struct actor){.role = is_blocked ? ROLE_WAITING : ROLE_FAILING,
                                      .thread = thread,
                                      .other = blocker,
                                      .position = thread->intent.point->position,
                                      .address = has_object ? thread->intent.object : 0,
                                      .operation = is_blocked ? thread->wait->call : "spin"});
    }
    for (unsigned i = 0; i < shown.count; i++) {
        const struct thread *thread = shown.items[i];
        const struct thread *blocker = blocker_of(thread);
        bug_add_thread(thread, thread->locks, thread->lock_count);
        if (blocker)
            bug_add_thread(blocker, blocker->locks, blocker->lock_count);
    }
    bug_commit(identity_of_standstill(culprits->items, culprits->count));
    process_stop();
}

static _Noreturn void report_cycle(struct thread *start) {
    struct thread_list cycle = {0};
    struct thread *thread = start;
    do {
        thread_list_append(&cycle, thread);
        thread = blocker_of(thread);
    } while (thread != start);
    report(BUG_DEADLOCK, &cycle, false);
}

static bool may_be_cancelled(const struct thread *thread) {
    return !thread->cancel_disabled &&
           ((thread->wait->flags & WAIT_CANCELLABLE) || thread->cancel_asynchronous);
}

static bool is_suspect_stuck(void) {
    return suspect.thread && suspect.thread->steps == suspect.steps && cycle_length(suspect.thread);
}

void deadlock_check_cycle(struct thread *self) {
    unsigned length = cycle_length(self);
    if (!length)
        return;
    bool has_way_out = length == 1;
    for (const struct thread *thread = self; length--; thread = blocker_of(thread))
        has_way_out |= may_be_cancelled(thread);
    if (!has_way_out)
        report_cycle(self);
    if (!is_suspect_stuck())
        suspect = (struct suspect){.thread = self, .steps = self->steps};
}

void deadlock_check_suspect(void) {
    if (!suspect.thread)
        return;
    if (is_suspect_stuck()) {
        if (++suspect.checks >= SUSPECT_CHECKS)
            report_cycle(suspect.thread);
        return;
    }
    suspect.thread = NULL;
    for (unsigned i = 0; i < threads_live.count && !suspect.thread; i++)
        deadlock_check_cycle(threads_live.items[i]);
}

void deadlock_check_at_exit(void) {
    if (is_suspect_stuck() && cycle_length(suspect.thread) > 1)
        report_cycle(suspect.thread);
}

static bool has_more_tasks_than_threads(void) {
    // The folder has a link for each thread, and two more. A first thread that has ended stays.
    struct stat tasks = {0};
    if (RAW_SYSCALL(SYS_stat, "/proc/self/task", &tasks) != 0)
        return false;
    const struct thread *first = threads_all.items[0];
    bool has_zombie = first->state == THREAD_ENDED && first->tid == RAW_SYSCALL(SYS_getpid);
    bool has_caller_ended = !thread_self && first->tid != RAW_SYSCALL(SYS_gettid);
    return tasks.st_nlink > 2 + threads_live.count + has_zombie + has_caller_ended;
}

bool deadlock_has_unknown_threads(void) {
    // A thread that has just ended needs a moment to leave the kernel too.
    for (unsigned tries = 0; tries < 4 && has_more_tasks_than_threads(); tries++)
        RAW_SYSCALL(SYS_sched_yield);
    return has_more_tasks_than_threads();
}

void deadlock_report_standstill(void) {
    struct thread_list culprits = {0};
    for (unsigned i = 0; i < threads_live.count; i++) {
        struct thread *thread = threads_live.items[i];
        const struct thread *blocker = blocker_of(thread);
        if (!blocker || blocker->state == THREAD_ENDED || cycle_length(thread))
            thread_list_append(&culprits, thread);
    }
    report(BUG_DEADLOCK, &culprits, true);
}

void deadlock_report_livelock(void) { report(BUG_LIVELOCK, &queue_ready, true); }
