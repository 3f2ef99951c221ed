#include "runtime/observers/bugs/deadlock.h"

#include "runtime/core/clock.h"
#include "runtime/core/queue.h"
#include "runtime/core/wait.h"
#include "runtime/memory/arena.h"
#include "runtime/observers/bugs/crash.h"
#include "runtime/observers/bugs/identity.h"
#include "runtime/observers/bugs/own_locks.h"

// A suspect has then outlasted two million steps, or two thousand idle moments.
enum { SUSPECT_CHECKS = 2000, MOST_THREADS_SHOWN = 32 };

// A thread in a cycle that another thread may yet break.
static struct suspect {
    struct task *task;
    uint32_t steps, checks;
} suspect;

struct lost_signal {
    const struct task *sender; // NULL once a later signal has reached a waiter.
    uint32_t position;
};

static struct table lost_signals; // By condition.

OUT_OF_LINE void deadlock_note_signal(const struct task *self, const void *condition,
                                      bool is_lost) {
    struct table_slot *slot = table_slot(&lost_signals, (uintptr_t)condition);
    if (!slot->pointer)
        slot->pointer = arena_allocate(sizeof(struct lost_signal));
    *(struct lost_signal *)slot->pointer =
        (struct lost_signal){is_lost ? self : NULL, self->intent.point->position};
}

static void add_lost_signal(const struct actor *waiter) {
    const struct table_slot *slot =
        waiter->address ? table_find(&lost_signals, waiter->address) : NULL;
    struct lost_signal *lost = slot ? slot->pointer : NULL;
    if (!lost || !lost->sender || lost->sender == waiter->task)
        return;
    bug_add_actor(&(struct actor){.role = ROLE_SIGNALLED,
                                  .task = lost->sender,
                                  .other = waiter->task,
                                  .position = lost->position,
                                  .address = waiter->address,
                                  .deed = DEED_ACCESS});
    lost->sender = NULL;
}

static bool is_stuck(const struct task *task) {
    return task->state == TASK_BLOCKED && task->wait->deadline_ns == WAIT_NEVER &&
           !wait_is_outside(task->wait);
}

struct task *deadlock_blocker_of(const struct task *task) {
    const struct wait *wait = task->wait;
    return wait && wait->blocker ? wait->blocker(wait) : NULL;
}

// Returns the length of the cycle of waits through `start`, or 0.
static unsigned cycle_length(const struct task *start) {
    const struct task *task = start;
    for (unsigned length = 1; length <= tasks.live.count && task && is_stuck(task); length++) {
        task = deadlock_blocker_of(task);
        if (task == start)
            return length;
    }
    return 0;
}

void deadlock_describe_wait(struct actor *actor) {
    const struct task *task = actor->task, *blocker = deadlock_blocker_of(task);
    struct own_wait own = blocker ? (struct own_wait){0} : own_locks_awaited(task);
    actor->other = blocker ? blocker : own.holder;
    if (own.holder) {
        actor->address = own.lock;
        actor->flags |= ACTOR_OTHER_HOLDS | ACTOR_OWN_LOCK;
        actor->position = own.position ? own.position : actor->position;
        actor->deed = own.position ? DEED_LOCK : DEED_WAIT;
    } else if (blocker && task->intent.operation != OP_JOIN) {
        bool holds = !blocker->wait || blocker->wait->object != task->wait->object ||
                     blocker->wait->operation != OP_LOCK;
        for (unsigned i = 0; i < blocker->lock_count; i++)
            holds |= blocker->locks[i].lock == task->wait->object;
        actor->flags |= holds ? ACTOR_OTHER_HOLDS : ACTOR_OTHER_QUEUES;
    }
    if (actor->other && actor->other->state == TASK_ENDED)
        actor->flags |= ACTOR_OTHER_ENDED;
}

// How near a thread is to the cause of a standstill, from the nearest.
enum rank {
    RANK_CAUSE,  // In a cycle, or waits for a lock whose holder has ended.
    RANK_HOLDER, // Holds a lock that another wants, and waits for something else.
    RANK_SPINNER,
    RANK_LOCKED_OUT,
    RANK_AWAITED, // It is the first thread, or is being joined, or keeps a lock.
    RANK_JOINER,
    RANK_IDLE,
};

struct party {
    struct actor actor;
    struct party *awaited;
    enum rank rank;
};

static struct party party_of(const struct task *task) {
    bool is_blocked = task->state == TASK_BLOCKED;
    bool has_object = is_blocked && task->intent.operation != OP_JOIN;
    struct party party = {.actor = {.role = is_blocked ? ROLE_WAITING : ROLE_FAILING,
                                    .task = task,
                                    .position = task->intent.point->position,
                                    .address = has_object ? task->intent.object : 0,
                                    .operation = is_blocked ? task->wait->call : "spin"}};
    deadlock_describe_wait(&party.actor);
    bool wants_lock = party.actor.flags & (ACTOR_OTHER_HOLDS | ACTOR_OTHER_QUEUES);
    party.rank = wants_lock          ? RANK_LOCKED_OUT
                 : !is_blocked       ? RANK_SPINNER
                 : party.actor.other ? RANK_JOINER
                 : task->lock_count  ? RANK_AWAITED
                                     : RANK_IDLE;
    return party;
}

static void rank_parties(struct party *parties, unsigned count) {
    for (struct party *party = parties; party < parties + count; party++)
        for (unsigned i = 0; party->actor.other && i < count; i++)
            if (parties[i].actor.task == party->actor.other)
                party->awaited = &parties[i];
    for (struct party *party = parties; party < parties + count; party++) {
        bool wants_lock = party->actor.flags & (ACTOR_OTHER_HOLDS | ACTOR_OTHER_QUEUES);
        struct party *end = party->awaited;
        for (unsigned i = 0; i < count && end && end != party && end->awaited; i++)
            end = end->awaited;
        if (end == party || (wants_lock && !end))
            party->rank = RANK_CAUSE;
        enum rank rank = wants_lock ? RANK_HOLDER : RANK_AWAITED;
        if (end && !end->awaited && rank < end->rank)
            end->rank = rank;
        if (party->actor.task->label == 0 && party->rank == RANK_IDLE)
            party->rank = RANK_AWAITED;
    }
}

static OUT_OF_LINE void write_standstill(enum bug_kind kind, const struct task_list *stuck,
                                         uint64_t repeating_since) {
    struct party *parties = arena_allocate((stuck->count + 1) * sizeof *parties);
    for (unsigned i = 0; i < stuck->count; i++) {
        parties[i] = party_of(stuck->items[i]);
        if (stuck->items[i]->last_ran_step >= repeating_since)
            parties[i].actor.flags |= ACTOR_REPEATS;
    }
    rank_parties(parties, stuck->count);

    struct actor *shown[MOST_THREADS_SHOWN];
    unsigned count = 0;
    for (enum rank rank = RANK_CAUSE; rank <= RANK_IDLE; rank++) {
        for (unsigned i = 0; i < stuck->count && count < MOST_THREADS_SHOWN; i++) {
            if (parties[i].rank != rank)
                continue;
            shown[count] = &parties[i].actor;
            if (rank == RANK_IDLE && count) // Some thread has to stand for the bug.
                shown[count]->flags |= ACTOR_IDLE;
            count++;
        }
    }
    bug_begin(kind, PROOF_OBSERVED, 0);
    if (count < stuck->count)
        bug_leave_out_threads(stuck->count - count);
    for (unsigned i = 0; i < count; i++)
        bug_add_actor(shown[i]);
    for (unsigned i = 0; i < count; i++) {
        bug_add_task(shown[i]->task);
        bug_add_task(shown[i]->other);
        if (!(shown[i]->flags & (ACTOR_IDLE | ACTOR_REPEATS)) && shown[i]->task->wait)
            add_lost_signal(shown[i]);
    }
}

// The culprits make the id, whichever threads the report puts first.
static _Noreturn void report(enum bug_kind kind, const struct task_list *culprits,
                             const struct task_list *stuck, uint64_t repeating_since) {
    crash_report_if_handling();
    write_standstill(kind, stuck, repeating_since);
    bug_commit(identity_of_standstill(culprits->items, culprits->count));
    bug_end_run();
}

static _Noreturn void report_cycle(struct task *start) {
    struct task_list cycle = {0};
    struct task *task = start;
    do {
        task_list_append(&cycle, task);
        task = deadlock_blocker_of(task);
    } while (task != start);
    report(BUG_DEADLOCK, &cycle, &cycle, UINT64_MAX);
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
    for (const struct task *task = self; length--; task = deadlock_blocker_of(task))
        has_way_out |= may_be_cancelled(task) || task->is_proxy; // That may be killed.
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
        const struct task *blocker = deadlock_blocker_of(task);
        if (!blocker || blocker->state == TASK_ENDED || cycle_length(task))
            task_list_append(&culprits, task);
    }
    report(BUG_DEADLOCK, &culprits, &tasks.live, UINT64_MAX);
}

void deadlock_report_livelock(void) { report(BUG_LIVELOCK, &queue.ready, &tasks.live, UINT64_MAX); }

void deadlock_report_hang(const struct task_list *culprits, uint64_t repeating_since) {
    report(BUG_HANG, culprits, &tasks.live, repeating_since);
}

void deadlock_note_timeout(void) {
    write_standstill(BUG_HANG, &tasks.live, UINT64_MAX);
    bug_commit_note(TRACE_TIMED_OUT, identity_of_standstill(tasks.live.items, tasks.live.count));
}
