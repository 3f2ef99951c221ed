#include "runtime/processes/proxies.h"

#include <string.h>

#include "runtime/base/text.h"
#include "runtime/core/clock.h"
#include "runtime/core/events.h"
#include "runtime/core/outside.h"
#include "runtime/core/polling.h"
#include "runtime/core/queue.h"
#include "runtime/core/scheduler.h"
#include "runtime/core/timer.h"
#include "runtime/log/check.h"
#include "runtime/log/limit.h"
#include "runtime/memory/arena.h"
#include "runtime/processes/roster.h"
#include "runtime/processes/shared_memory.h"
#include "runtime/program/context.h"

static uint32_t updates;

// The other processes fire their own timers when they hear of the time.
static void fire_their_timers(__attribute__((unused)) struct timer *timer,
                              __attribute__((unused)) uint64_t count) {
    outside_stir(STIR_SIGNALS);
}
static struct timer their_timers = {.expire = fire_their_timers};

static void describe_wait(const struct task *task, struct roster_thread *facts) {
    const struct wait *wait = task->wait;
    const struct task *blocker =
        task->state == TASK_BLOCKED && wait->blocker ? wait->blocker(wait) : NULL;
    facts->has_wait = true;
    facts->awaited = shared_memory_name((uintptr_t)wait->object);
    facts->blocker = blocker ? blocker->key : 0;
    facts->deadline_ns = wait->deadline_ns;
    facts->wait_flags = wait->flags;
    facts->has_descriptors = wait->descriptor_count > 0;
    facts->can_tell = wait->descriptor_count || wait->is_ready;
}

static void describe_own(const struct task *task, struct roster_thread *facts) {
    const struct intent *intent = &task->intent;
    uint32_t position = intent->point->position;
    const struct abi_site *site = position_site(position);
    *facts = (struct roster_thread){
        .key = task->key,
        .kind = task->kind,
        .site = intent->point->site,
        .context = intent->point->context,
        .point = intent->point->key,
        .object = intent->object,
        .size = intent->size,
        .shared_object = shared_memory_name(intent->object),
        .shared_address = shared_memory_name(intent->address),
        .pid = roster_pid,
        .tid = task->carrier.tid,
        .label = task->label,
        .steps = task->steps,
        .operation = (uint8_t)intent->operation,
        .site_flags = site->flags,
        .is_atomic = intent->is_atomic,
        // A compare-and-swap that has not run yet may turn out to write nothing.
        .is_write = intent->is_write && site->kind != ABI_SITE_ATOMIC_COMPARE,
        .is_watched = event_is_watched(task),
        .is_at_entry = position && position == context_of(position)->base,
        .only_spins = task->carrier.hooks && polling_only_spins(task)};
    struct text call = text_in(facts->call, sizeof facts->call);
    text_add(&call, task->wait ? task->wait->call : intent->call ? intent->call : "");
    if (task->wait)
        describe_wait(task, facts);
}

static void carry_bytes(uint8_t *bytes, size_t size, bool is_out, struct task *task) {
    struct carry carry = {.next = bytes, .is_out = is_out};
    if (task)
        event_carry_task(&carry, task);
    else
        event_carry(&carry);
    CHECK(carry.next <= bytes + size);
}

// What the scheduler of any process may change.
static void describe_standing(struct task *task, struct roster_thread *facts) {
    facts->state = (uint8_t)task->state;
    facts->last_ran_step = task->last_ran_step;
    facts->is_polling = task->polling.is_polling;
    facts->has_long_turns = task->polling.has_long_turns;
    if (task->wait) {
        facts->woke_spuriously = task->wait->woke_spuriously;
        facts->timed_out = task->wait->timed_out;
        facts->is_woken = task->wait->is_woken;
    }
    carry_bytes(facts->carried, sizeof facts->carried, true, task);
}

static uint64_t own_next_timer_ns(void) {
    const struct timer *first = timers.armed == &their_timers ? their_timers.next : timers.armed;
    return first ? first->deadline_ns : WAIT_NEVER;
}

void proxies_publish(void) {
    struct roster_head *head = roster_head();
    struct roster *roster = roster_body();
    event_set_up_ends();
    if (tasks.live.count > ROSTER_THREADS)
        run_refuse("the program's processes have more than 1024 threads at once\n"
                   "  fuzz it with fewer: concurrency bugs rarely need more than a few");
    for (unsigned i = 0; i < tasks.live.count; i++) {
        struct task *task = tasks.live.items[i];
        if (task->is_proxy)
            roster->threads[i] = *proxy_facts(task);
        else
            describe_own(task, &roster->threads[i]);
        describe_standing(task, &roster->threads[i]);
    }
    head->thread_count = tasks.live.count;
    head->steps = scheduler.steps;
    if (tasks.proxy_count && head->most_threads < head->thread_count)
        head->most_threads = head->thread_count;
    roster->timers_ns[roster_self - head->members] = own_next_timer_ns();
    carry_bytes(roster->carried, sizeof roster->carried, true, NULL);
    head->has_state = true;
}

static struct task *find_blocker(const struct wait *wait) {
    return task_by_key(((const struct proxy *)wait->state)->facts.blocker);
}

static bool has_woken(void *state) {
    outside_meet_peers(STIR_IDLE);
    return ((const struct task *)state)->state == TASK_READY;
}

static void take_wait(struct proxy *proxy) {
    const struct roster_thread *facts = &proxy->facts;
    unsigned dropped = WAIT_KEEPS_FILE | WAIT_ONE_AT_A_TIME;
    proxy->wait = (struct wait){.call = facts->call,
                                .operation = facts->operation,
                                .object = (const void *)shared_memory_locate(facts->awaited),
                                .state = proxy,
                                .deadline_ns = facts->deadline_ns,
                                .flags = facts->wait_flags & ~dropped,
                                .is_ready = facts->can_tell ? has_woken : NULL,
                                .blocker = facts->blocker ? find_blocker : NULL};
    proxy->task.wait = facts->has_wait ? &proxy->wait : NULL;
}

// It is in no list of the queue's meanwhile, since its deadline may change.
static void take_facts(struct proxy *proxy, const struct roster_thread *facts) {
    struct task *task = &proxy->task;
    event_proxy_moves(task);
    if (task->state == TASK_BLOCKED)
        queue_set_state(task, TASK_ENDED);
    proxy->facts = *facts;
    proxy->facts.call[sizeof facts->call - 1] = 0;
    proxy->facts.operation %= OP_COUNT;
    proxy->point =
        (struct point){.site = facts->site, .context = facts->context, .key = facts->point};
    uintptr_t address = shared_memory_locate(facts->shared_address);
    uintptr_t object = shared_memory_locate(facts->shared_object);
    bool is_access = facts->operation == OP_READ || facts->operation == OP_WRITE;
    task->intent = (struct intent){.point = &proxy->point,
                                   .object = object || is_access ? object : facts->object,
                                   .address = address,
                                   .size = address && facts->is_watched ? facts->size : 0,
                                   .operation = proxy->facts.operation,
                                   .is_atomic = facts->is_atomic,
                                   .is_write = facts->is_write,
                                   .call = *facts->call ? proxy->facts.call : NULL};
    task->is_at_entry = facts->is_at_entry;
    task->label = facts->label;
    task->steps = facts->steps;
    task->polling.pure_spins = facts->only_spins ? UINT32_MAX : 0;
    take_wait(proxy);
    event_proxy_stands(task);
}

static struct proxy *make_proxy(const struct roster_thread *facts) {
    struct proxy *proxy = (struct proxy *)task_by_key(facts->key);
    if (!proxy) {
        proxy = arena_keep(sizeof *proxy);
        proxy->task.key = facts->key;
        proxy->task.kind = facts->kind;
        proxy->task.carrier =
            (struct carrier){.in_runtime = true, .is_reaped = true, .hooks = &proxy->hooks};
    }
    task_register_proxy(&proxy->task);
    return proxy;
}

static void take_standing(struct task *task, struct roster_thread *facts) {
    enum task_state state = facts->state < TASK_ENDED ? facts->state : TASK_READY;
    if (state == TASK_BLOCKED && !task->wait)
        state = TASK_READY;
    if (task->state != state)
        queue_set_state(task, state);
    task->last_ran_step = facts->last_ran_step;
    polling_set(task, facts->is_polling && state == TASK_READY);
    task->polling.has_long_turns = facts->has_long_turns;
    if (task->wait) {
        task->wait->woke_spuriously = facts->woke_spuriously;
        task->wait->timed_out = facts->timed_out;
        task->wait->is_woken = facts->is_woken;
    }
    carry_bytes(facts->carried, sizeof facts->carried, false, task);
}

static void drop(struct task *task) {
    event_proxy_moves(task);
    queue_set_state(task, TASK_ENDED);
    task->wait = NULL;
    task_retire(task);
}

static void take_thread(struct roster_thread *facts) {
    struct task *task = task_by_key(facts->key);
    bool is_live = task && task->state != TASK_ENDED;
    if (!facts->key || (task ? !task->is_proxy && !is_live : facts->pid == roster_pid))
        return;
    if (!task || task->is_proxy) {
        struct proxy *proxy = is_live ? (struct proxy *)task : make_proxy(facts);
        size_t compared = offsetof(struct roster_thread, is_polling);
        if (!is_live || proxy->task.state != facts->state ||
            memcmp(&proxy->facts, facts, compared) != 0 ||
            proxy->facts.only_spins != facts->only_spins)
            take_facts(proxy, facts);
        proxy->last_listed = updates;
        task = &proxy->task;
    }
    take_standing(task, facts);
}

static void await_their_timers(void) {
    const struct roster_head *head = roster_head();
    uint64_t earliest_ns = WAIT_NEVER;
    for (unsigned i = 0; tasks.proxy_count && i < ROSTER_MEMBERS; i++)
        if (head->members[i].is_admitted && &head->members[i] != roster_self &&
            roster_body()->timers_ns[i] < earliest_ns)
            earliest_ns = roster_body()->timers_ns[i];
    timer_disarm(&their_timers);
    if (earliest_ns != WAIT_NEVER)
        timer_arm(&their_timers, earliest_ns);
}

void proxies_update(void) {
    const struct roster_head *head = roster_head();
    struct roster *roster = roster_body();
    unsigned count = at_most(head->thread_count, ROSTER_THREADS);
    if (count)
        event_set_up_ends();
    updates++;
    for (unsigned i = 0; i < count; i++)
        take_thread(&roster->threads[i]);
    for (unsigned i = tasks.live.count; i--;)
        if (tasks.live.items[i]->is_proxy &&
            ((struct proxy *)tasks.live.items[i])->last_listed != updates)
            drop(tasks.live.items[i]);
    if (head->has_state)
        carry_bytes(roster->carried, sizeof roster->carried, false, NULL);
    await_their_timers();
}

void proxies_drop_absent(void) {
    for (unsigned i = tasks.live.count; i--;) {
        struct task *task = tasks.live.items[i];
        const struct roster_member *member =
            task->is_proxy ? roster_find(proxy_facts(task)->pid) : NULL;
        if (task->is_proxy && !(member && member->is_admitted))
            drop(task);
    }
    await_their_timers();
}

void proxies_drop_all(void) {
    for (unsigned i = tasks.live.count; i--;)
        if (tasks.live.items[i]->is_proxy)
            drop(tasks.live.items[i]);
    await_their_timers();
}

struct task *proxy_by_tid(int tid) {
    for (unsigned i = 0; tid && tasks.proxy_count && i < tasks.live.count; i++)
        if (tasks.live.items[i]->is_proxy && proxy_facts(tasks.live.items[i])->tid == tid)
            return tasks.live.items[i];
    return NULL;
}

struct task *proxy_by_pid(int pid) {
    struct task *latest = NULL;
    for (unsigned i = 0; i < tasks.live.count; i++) {
        struct task *task = tasks.live.items[i];
        if (task->is_proxy && proxy_facts(task)->pid == pid &&
            (!latest || task->last_ran_step > latest->last_ran_step))
            latest = task;
    }
    return latest;
}

struct task *proxy_next_sleeper(const void *object, const struct task *after) {
    for (unsigned i = after ? after->live_index + 1 : 0; tasks.proxy_count && i < tasks.live.count;
         i++) {
        struct task *task = tasks.live.items[i];
        if (task->is_proxy && task->wait && task->wait->object == object &&
            (task->wait->flags & WAIT_AWAITS_WAKE) && !task->wait->is_woken)
            return task;
    }
    return NULL;
}

void proxy_wake(struct task *sleeper) {
    sleeper->wait->is_woken = true;
    wait_wake_task(sleeper);
}
