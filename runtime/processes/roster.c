#include "runtime/processes/roster.h"

#include <limits.h>
#include <linux/futex.h>

#include "runtime/base/raw_syscall.h"
#include "runtime/core/clock.h"
#include "runtime/log/limit.h"
#include "runtime/log/trace_writer.h"
#include "runtime/processes/status.h"

enum { TURN_BUSY = 1 << 16 };

// Longer than any real-time wait of a holder's between two of its beats.
#define NAP_NS (3 * NS_PER_MILLISECOND)
#define LONGEST_COMPUTATION_NS (1000 * NS_PER_MILLISECOND)

struct roster_member *roster_self;
int roster_pid;
static unsigned claims;

// The holder, as it was before the last nap.
static struct {
    uint32_t turn, beats;
    uint64_t since_ns, cpu_ns;
} seen;

static uint32_t turn_of(const struct roster_member *member) {
    return (uint32_t)(member - roster_head()->members) + 1;
}

void roster_await(_Atomic uint32_t *word, uint32_t value, uint64_t most_ns) {
    struct timespec timeout = clock_span(most_ns);
    RAW_SYSCALL(SYS_futex, word, FUTEX_WAIT, value, &timeout);
}

void roster_wake(_Atomic uint32_t *word) { RAW_SYSCALL(SYS_futex, word, FUTEX_WAKE, INT_MAX); }

bool roster_knock(void) {
    struct roster_head *head = roster_head();
    roster_pid = (int)RAW_SYSCALL(SYS_getpid);
    roster_self = NULL;
    claims = 0;
    for (unsigned i = 0; !roster_self && i < ROSTER_MEMBERS; i++)
        if (atomic_compare_exchange_strong(&head->members[i].pid, &(int32_t){0}, roster_pid))
            roster_self = &head->members[i];
    if (!roster_self) {
        limit_reached(LIMIT_PROCESSES);
        return false;
    }
    head->knocks++;
    roster_wake(&head->knocks);
    return true;
}

bool roster_has_slot(void) { return roster_self && roster_self->pid == roster_pid; }

void roster_expel(struct roster_member *member) {
    member->is_admitted = false;
    member->bell = BELL_NONE;
    member->pid = 0;
}

struct roster_member *roster_find(int pid) {
    for (unsigned i = 0; pid && i < ROSTER_MEMBERS; i++)
        if (roster_head()->members[i].pid == pid)
            return &roster_head()->members[i];
    return NULL;
}

struct roster_member *roster_eldest(bool is_admitted, const struct roster_member *except) {
    struct roster_member *eldest = NULL, *members = roster_head()->members;
    for (struct roster_member *each = members; each < members + ROSTER_MEMBERS; each++)
        if (each->pid && each != except && !each->is_admitted == !is_admitted &&
            (!eldest || each->pid < eldest->pid))
            eldest = each;
    return eldest;
}

bool roster_claim(void) {
    if (!claims &&
        (!roster_has_slot() ||
         !atomic_compare_exchange_strong(&roster_head()->turn, &(uint32_t){turn_of(roster_self)},
                                         turn_of(roster_self) | TURN_BUSY)))
        return false;
    claims++;
    return true;
}

void roster_release(void) {
    roster_beat();
    if (!--claims)
        atomic_compare_exchange_strong(&roster_head()->turn,
                                       &(uint32_t){turn_of(roster_self) | TURN_BUSY},
                                       turn_of(roster_self));
}

void roster_ring(struct roster_member *member, enum bell bell) {
    member->bell = bell;
    roster_wake(&member->bell);
}

void roster_pass(struct roster_member *next, enum bell bell) {
    claims = 0;
    roster_beat();
    roster_head()->turn = next ? turn_of(next) | TURN_BUSY : 0;
    if (next)
        roster_ring(next, bell);
    else if ((next = roster_eldest(false, NULL)))
        roster_wake(&next->bell);
}

void roster_receive(void) {
    roster_self->bell = BELL_NONE;
    claims = 1;
}

static bool take_turn(uint32_t from) {
    claims = atomic_compare_exchange_strong(&roster_head()->turn, &from,
                                            turn_of(roster_self) | TURN_BUSY);
    return claims;
}

bool roster_take_free_turn(void) { return take_turn(0); }

static void note_holder(void) {
    if (seen.turn == roster_head()->turn && seen.beats == roster_head()->beats)
        return;
    seen.turn = roster_head()->turn;
    seen.beats = roster_head()->beats;
    seen.since_ns = clock_real_ns();
    seen.cpu_ns = UINT64_MAX;
}

enum bell roster_await_bell(void) {
    note_holder();
    if (roster_self->bell == BELL_NONE)
        roster_await(&roster_self->bell, BELL_NONE, NAP_NS);
    return roster_has_slot() ? roster_self->bell : BELL_NONE;
}

static bool is_stuck(struct status status) {
    if (status.activity == ACTIVITY_GONE || status.activity == ACTIVITY_STOPPED)
        return true;
    if (seen.cpu_ns == UINT64_MAX)
        seen.cpu_ns = status.cpu_ns;
    bool computes =
        status.cpu_ns - seen.cpu_ns >= LONGEST_COMPUTATION_NS && !plan_has(PLAN_DEBUGGED);
    return !(seen.turn & TURN_BUSY) && (status.activity == ACTIVITY_SLEEPS || computes);
}

bool roster_take_stuck_turn(void) {
    struct roster_head *head = roster_head();
    note_holder();
    if (!seen.turn || clock_real_ns() - seen.since_ns < NAP_NS)
        return false;
    struct roster_member *holder = &head->members[(seen.turn - 1) % ROSTER_MEMBERS];
    struct status status = status_of(holder->pid);
    if (holder == roster_self || !is_stuck(status) || seen.beats != head->beats ||
        !take_turn(seen.turn))
        return false;
    roster_expel(holder);
    if (status.activity == ACTIVITY_SLEEPS || status.activity == ACTIVITY_RUNS)
        trace_write_text(TRACE_LOOSE, NULL, 0, "a process that blocked or ran out of sight", NULL);
    return true;
}

void roster_add_name(uint64_t name) {
    uint32_t word = (uint32_t)name | 1;
    for (unsigned i = 0; i < ROSTER_NAMES; i++) {
        uint32_t old = 0;
        if (atomic_compare_exchange_strong(&roster_head()->names[i], &old, word) || old == word)
            return;
    }
}

bool roster_has_name(uint64_t name) {
    for (unsigned i = 0; i < ROSTER_NAMES; i++)
        if (roster_head()->names[i] == ((uint32_t)name | 1))
            return true;
    return false;
}
