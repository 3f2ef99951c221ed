#include "runtime/processes/membership.h"

#include <unistd.h>

#include "runtime/base/raw_syscall.h"
#include "runtime/core/handover.h"
#include "runtime/core/outside.h"
#include "runtime/core/scheduler.h"
#include "runtime/processes/proxies.h"
#include "runtime/processes/requests.h"
#include "runtime/processes/settle.h"
#include "runtime/processes/status.h"
#include "runtime/processes/strangers.h"

static struct {
    bool is_founder;       // It has taken the turn, instead of being admitted.
    struct task *newcomer; // Its first thread, until the chooser has seen that.
    uint32_t departures;   // Of holders that did not say where they stood.
} own;

static bool may_be_member(void) {
    return !plan_has(PLAN_FIRST_MODELS) && !shortcut.at_anchor && !shortcut_is_in_place() &&
           status_knows_own_id();
}

static _Noreturn void quit(void) {
    for (;;)
        RAW_SYSCALL(SYS_exit_group, 1);
}

static void found(void) {
    struct roster_head *head = roster_head();
    if (!head->epoch)
        head->epoch = ++roster_body()->epochs | 1U << 31;
    roster_self->is_admitted = own.is_founder = true;
}

static void drop_out(void) {
    roster_self = NULL;
    outside.has_peers = outside.is_calm = false;
    outside.stirs = 0;
    proxies_drop_all();
}

void membership_open(void) {
    struct roster_head *head = roster_head();
    if (outside.has_peers || head->epoch || !may_be_member() || !roster_knock())
        return;
    if (!roster_take_free_turn()) {
        roster_expel(roster_self);
        drop_out();
        return;
    }
    if (!head->server)
        head->server = (int)RAW_SYSCALL(SYS_getppid);
    head->first = roster_pid;
    found();
    outside.has_peers = true;
    roster_release();
}

void membership_await_client(void) {
    if (!outside.has_peers || !roster_claim())
        return;
    settle_await_client();
    roster_release();
    outside_stir(STIR_PROCESSES);
}

// Programs that a script starts together knock in any order, so the eldest goes first.
static bool found_unless_junior(void) {
    strangers_settle();
    struct roster_member *eldest = roster_eldest(false, NULL);
    if (eldest && eldest != roster_self && !roster_eldest(true, NULL)) {
        roster_pass(eldest, BELL_FOUND);
        return false;
    }
    found();
    return true;
}

void membership_knock(void) {
    roster_self = NULL;
    outside.has_peers = outside.is_calm = own.is_founder = false;
    outside.stirs = 0;
    if (!may_be_member())
        return;
    for (enum bell bell = BELL_NONE; bell != BELL_REQUEST; bell = roster_await_bell()) {
        if (bell == BELL_QUIT || this_run.channel->state.stopped)
            quit();
        if (!roster_has_slot() && !roster_knock())
            return;
        if (bell == BELL_FOUND)
            roster_receive();
        if ((bell == BELL_FOUND || roster_take_free_turn() || roster_take_stuck_turn()) &&
            found_unless_junior())
            return;
    }
}

// With a claim, which it ends: carries on from where another process left off.
static void take_up(void) {
    proxies_update();
    proxies_drop_absent();
    settle(STIR_PROCESSES);
    roster_release();
}

static void enter(struct task *self) {
    outside.has_peers = roster_self != NULL;
    outside.has_lost_peers = false;
    if (own.is_founder)
        take_up();
    else if (outside.has_peers)
        scheduler_stand_by(self);
}

void membership_enter(struct task *self) {
    if (roster_self && !own.is_founder) {
        scheduler_restart(self);
        own.newcomer = self;
    }
    enter(self);
}

void membership_rejoin(struct task *self) {
    membership_knock();
    enter(self);
}

// The first process's end brings that of all the others, which stay parked meanwhile.
static bool ends_run(void) {
    return !this_run.channel->has_client && roster_head()->first == roster_pid;
}

void membership_leave(bool is_exit) {
    if (!outside.has_peers || roster_pid != RAW_SYSCALL(SYS_getpid))
        return;
    if (!(is_exit && ends_run()) && roster_claim()) {
        const struct task *self = scheduler.holder;
        proxies_publish();
        roster_body()->departure = (struct roster_departure){.key = self->key,
                                                             .point = self->intent.point->key,
                                                             .label = self->label,
                                                             .visit = self->visit,
                                                             .ordinal = self->ordinal + 1U,
                                                             .tid = self->carrier.tid};
        roster_expel(roster_self);
        struct roster_member *heir = roster_eldest(true, NULL);
        if (!heir)
            roster_head()->thread_count = 0;
        roster_pass(heir, BELL_HEIR);
    }
    drop_out();
}

void membership_end_run(void) {
    if (!outside.has_peers)
        return;
    this_run.channel->state.stopped = 1;
    struct roster_member *members = roster_head()->members;
    for (struct roster_member *each = members; each < members + ROSTER_MEMBERS; each++)
        if (each->pid && each != roster_self)
            roster_ring(each, BELL_QUIT);
}

static bool claim_or_drop_out(void) {
    if (roster_claim())
        return true;
    drop_out();
    outside.has_lost_peers = true;
    wait_alert();
    return false;
}

void membership_meet(unsigned stirs) {
    static uint32_t knocks_seen;
    roster_beat();
    uint32_t knocks = roster_head()->knocks;
    if ((!stirs && knocks == knocks_seen && roster_has_slot()) || !claim_or_drop_out())
        return;
    knocks_seen = knocks;
    settle(stirs);
    roster_release();
}

bool membership_may_pass(const struct task *proxy) {
    if (!claim_or_drop_out())
        return false;
    if (roster_find(proxy_facts(proxy)->pid))
        return true;
    proxies_drop_absent();
    roster_release();
    return false;
}

// The kernel gives a process's signals to its first thread, which so has them before it answers.
static struct task *choose_porter(void) {
    struct task *eldest = NULL;
    for (unsigned i = 0; i < tasks.live.count; i++) {
        struct task *task = tasks.live.items[i];
        if (!task->is_proxy && task->state != TASK_LOOSE &&
            (!eldest || task->number < eldest->number))
            eldest = task;
    }
    return eldest;
}

void membership_pass(struct task *proxy) {
    struct task *porter = choose_porter();
    struct roster_member *next = roster_find(proxy_facts(proxy)->pid);
    proxies_publish();
    roster_body()->next = proxy->key;
    outside.lacks_porter = !porter;
    roster_pass(next, BELL_TURN);
    if (porter)
        handover_make_porter(porter);
}

static void choose_after(struct task *self, struct roster_departure last) {
    static struct proxy gone;
    gone.point.key = last.point;
    gone.task = (struct task){.key = last.key,
                              .label = last.label,
                              .visit = last.visit,
                              .ordinal = (uint16_t)last.ordinal,
                              .intent = {.point = &gone.point, .operation = OP_EXIT},
                              .state = TASK_ENDED,
                              .is_proxy = true};
    scheduler_succeed(self, &gone.task);
}

static void succeed(struct task *self, struct roster_departure last) {
    scheduler.holder = self;
    strangers_await_thread(last.tid);
    take_up();
    choose_after(self, last);
}

static void succeed_unknown(struct task *self) {
    succeed(self, (struct roster_departure){.key = self->key, .visit = own.departures++});
}

static void take_turn(struct task *self) {
    roster_receive();
    proxies_update();
    struct task *next = task_by_key(roster_body()->next);
    roster_release();
    if (next && !next->is_proxy && next->state == TASK_READY)
        scheduler_resume(next);
    else
        choose_after(self, (struct roster_departure){.key = self->key});
}

// It was stopped when it was asked something, and has been let go on since. Returns true if it
// still has to wait.
static bool knock_again(struct task *self) {
    drop_out();
    membership_knock();
    outside.has_peers = roster_self != NULL;
    if (own.is_founder)
        succeed_unknown(self);
    else if (!roster_self)
        choose_after(self, (struct roster_departure){.key = self->key});
    return roster_self && !own.is_founder;
}

void membership_mind_door(struct task *self) {
    for (bool is_away = true; is_away;) {
        enum bell bell = roster_await_bell();
        is_away = bell == BELL_NONE || bell == BELL_REQUEST;
        if (bell == BELL_QUIT || this_run.channel->state.stopped) {
            quit();
        } else if (bell == BELL_REQUEST) {
            request_serve(own.newcomer);
            own.newcomer = NULL;
        } else if (bell == BELL_TURN) {
            take_turn(self);
        } else if (bell != BELL_NONE) {
            roster_receive();
            succeed(self, roster_body()->departure);
        } else if (!roster_has_slot()) {
            is_away = knock_again(self);
        } else if (roster_take_stuck_turn()) {
            succeed_unknown(self);
            is_away = false;
        }
    }
}
