#include "runtime/processes/settle.h"

#include "runtime/core/clock.h"
#include "runtime/core/outside.h"
#include "runtime/processes/proxies.h"
#include "runtime/processes/requests.h"
#include "runtime/processes/status.h"
#include "runtime/processes/strangers.h"

enum { EFFECTS = STIR_IDLE - 1 };

#define EXECUTOR_WAIT_NS (2000 * NS_PER_MILLISECOND)
// A server that takes longer to end has ignored the signal, and would now spin until it is killed.
#define SERVER_END_NS (5 * NS_PER_SECOND)

static void await_executor(_Atomic uint32_t *word) {
    uint64_t deadline_ns = clock_real_ns() + EXECUTOR_WAIT_NS;
    while (!*word && clock_real_ns() < deadline_ns)
        roster_await(word, 0, NS_PER_MILLISECOND);
}

void settle_await_client(void) { await_executor((_Atomic uint32_t *)&roster_head()->client); }

// The executor then asks the server to end, which is to happen at this step.
static unsigned follow_client(void) {
    struct roster_head *head = roster_head();
    if (!head->client || head->client_end_ns || roster_find(head->client) ||
        status_of(head->client).activity != ACTIVITY_GONE)
        return 0;
    head->client_end_ns = virtual_clock.now_ns;
    await_executor(&this_run.channel->state.is_end_asked);
    return STIR_SIGNALS;
}

static bool is_calm(void) {
    const struct roster_head *head = roster_head();
    if (this_run.channel->has_client &&
        (!head->client ||
         (head->client_end_ns && virtual_clock.now_ns > head->client_end_ns + SERVER_END_NS)))
        return false;
    return head->is_calm && !this_run.channel->has_fixtures &&
           (!head->restless_until || clock_real_ns() > head->restless_until);
}

static bool may_wake(const struct task *proxy, unsigned stirs) {
    const struct roster_thread *facts = proxy_facts(proxy);
    if (proxy->state == TASK_LOOSE)
        return stirs & STIR_IDLE;
    if (proxy->state != TASK_BLOCKED || facts->operation == OP_SLEEP ||
        !(facts->has_descriptors || (facts->wait_flags & WAIT_OUTSIDE)))
        return false;
    return stirs & (STIR_IDLE | (facts->has_descriptors  ? STIR_DESCRIPTORS
                                 : facts->awaited.object ? STIR_MEMORY
                                                         : STIR_KERNEL));
}

static bool is_concerned(const struct roster_member *member, unsigned stirs) {
    if (stirs & (STIR_SIGNALS | STIR_PROCESSES))
        return true;
    if ((stirs & STIR_IDLE) && (!outside.is_calm || strangers_exist()))
        return true; // One of those may have sent a signal.
    for (unsigned i = 0; i < tasks.live.count; i++) {
        const struct task *task = tasks.live.items[i];
        if (task->is_proxy && proxy_facts(task)->pid == member->pid && may_wake(task, stirs))
            return true;
    }
    return false;
}

// Returns false if a member turned out to be gone.
static bool refresh_members(unsigned stirs) {
    bool retries = stirs & EFFECTS, are_there = true;
    struct roster_member *members = roster_head()->members;
    for (struct roster_member *each = members; each < members + ROSTER_MEMBERS; each++)
        if (each->is_admitted && each != roster_self && is_concerned(each, stirs))
            are_there &= request_refresh(each, retries);
    return are_there;
}

static void admit_knockers(void) {
    for (struct roster_member *next; (next = roster_eldest(false, NULL));) {
        next->is_admitted = true;
        request_refresh(next, false);
    }
}

static bool must_look_at_strangers(unsigned stirs) {
    if (stirs & (STIR_PROCESSES | STIR_SIGNALS | STIR_LOOK))
        return true;
    if (!strangers_exist())
        return false;
    return roster_head()->is_calm || ((stirs & STIR_IDLE) && !strangers_stay_lively());
}

void settle(unsigned stirs) {
    roster_head()->effects += (stirs & EFFECTS) != 0;
    for (bool is_settled = false; !is_settled;) {
        if (must_look_at_strangers(stirs)) {
            stirs |= strangers_settle() ? STIR_SIGNALS : 0;
            stirs |= follow_client();
        }
        outside.is_calm = is_calm();
        is_settled = refresh_members(stirs);
        admit_knockers();
        if (!is_settled)
            stirs = STIR_PROCESSES;
    }
    if (!strangers_exist() && !(stirs & (STIR_PROCESSES | STIR_SIGNALS)))
        return;
    outside_collect();
    outside_poll(stirs & EFFECTS);
}
