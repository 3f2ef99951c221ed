#include "runtime/core/scheduler.h"

#include <string.h>

#include "runtime/arch/address.h"
#include "runtime/base/mix.h"
#include "runtime/base/run.h"
#include "runtime/core/clock.h"
#include "runtime/core/deadlines.h"
#include "runtime/core/events.h"
#include "runtime/core/handover.h"
#include "runtime/core/outside.h"
#include "runtime/core/polling.h"
#include "runtime/core/progress.h"
#include "runtime/core/queue.h"
#include "runtime/core/timer.h"
#include "runtime/core/turn.h"
#include "runtime/core/wait.h"
#include "runtime/core/watchdog.h"
#include "runtime/log/check.h"
#include "runtime/memory/arena.h"
#include "runtime/memory/region.h"

// The first seven move the clock or the turn, so stored witnesses depend on them.
enum {
    TICK_NS = 100,      // About what a lock or an atomic operation takes under contention.
    CHORE_STEPS = 1024, // Between looks at the outside, which cost a system call.
    FAIR_STEPS = 16384, // Between turns for the longest waiter; small tests end before the first.
    QUANTUM_STEPS = 32, // What a quantum weighs in those two.
    QUANTUM_NS = 20000, // About what its QUANTUM_FUEL turns of a loop take.
    // A switch empties the context cache, so after this many a computation gets longer quanta.
    SHORT_QUANTA = 64,
    LONG_QUANTUM = 6,

    LARGE_RUN_QUANTA = 2, // Small tests seldom finish even one.
    DECISION_EFFORT = 64, // In EFFORT_NS: most are a switch of kernel threads.
    QUANTUM_EFFORT = 1024,
};

struct scheduler scheduler = {.alarm_step = UINT64_MAX};

static struct {
    uint64_t schedule_hash, slices, quanta, quanta_effort;
    uint64_t next_chore_step, next_fair_step;
    uint64_t others_steps; // Those that other processes took.
} pace = {.next_chore_step = CHORE_STEPS, .next_fair_step = FAIR_STEPS};

static struct abi_cache_slot context_cache[ABI_CACHE_SLOTS] SPARSE;

static void begin_slice(struct task *self) {
    self->carrier.hooks->cache = context_cache;
    self->carrier.hooks->slice = mix(++pace.slices, 0);
    self->carrier.hooks->skips_boundaries = !plan_has(PLAN_TRACK_CALLS) && !this_run.keeps_stores;
    self->carrier.hooks->lists_comparisons = this_run.lists_comparisons;
    event_slice_begins(self);
}

// A thread starts at a position of its own, which stands for its routine.
static void intend_start(struct task *task) {
    struct point *start = arena_allocate(sizeof *start);
    start->site = start->key = task->kind | 1;
    task->intent = (struct intent){.point = start, .operation = OP_START, .object = task->key};
}

// Reading the cache maps its pages, which a fork then does more cheaply than each run's faults.
void scheduler_init(void) {
    for (size_t i = 0; i < ABI_CACHE_SLOTS; i += PAGE_BYTES / sizeof *context_cache / 2)
        (void)*(volatile uint64_t *)&context_cache[i].tag;
}

void scheduler_begin(struct task *first) {
    scheduler_add(first);
    scheduler.holder = first;
    first->carrier.hooks->fuel = QUANTUM_FUEL;
    begin_slice(first);
}

void scheduler_add(struct task *task) {
    intend_start(task);
    task->last_ran_step = scheduler.steps;
    queue_add(task);
    if (chooser.arrive)
        chooser.arrive(task);
}

static void await_turn(struct task *self) {
    uint64_t nap_ns = watchdog_first_nap_ns();
    while (!handover_await(self, nap_ns)) {
        if (UNLIKELY(outside.lacks_porter) && atomic_exchange(&outside.lacks_porter, false))
            handover_make_porter(self);
        nap_ns = watchdog_look(self, nap_ns);
    }
    CHECK(scheduler.holder == self && self->state == TASK_READY);
    begin_slice(self);
}

static void pass_turn(struct task *next) {
    CHECK_COSTLY(queue_is_sound());
    scheduler.holder = next;
    if (UNLIKELY(next->is_proxy))
        event_pass_turn(next);
    else
        handover_give(next);
}

void scheduler_resume(struct task *next) { pass_turn(next); }

void scheduler_succeed(struct task *self, struct task *gone) {
    scheduler.holder = self;
    pass_turn(choose_next(gone, OFFER_TURN));
}

void scheduler_stand_by(struct task *self) {
    static struct task elsewhere = {.carrier.in_runtime = true};
    event_parked(self);
    scheduler.holder = &elsewhere;
    handover_make_porter(self);
    await_turn(self);
    event_resumed(self);
}

void scheduler_restart(struct task *self) {
    intend_start(self);
    memset(self->parts.policy, 0, sizeof self->parts.policy);
}

void scheduler_carry(struct carry *carry) {
    struct virtual_clock clock = virtual_clock;
    uint64_t steps = scheduler.steps;
    CARRY(carry, clock);
    CARRY(carry, steps);
    CARRY(carry, pace.next_fair_step);
    CARRY(carry, polling.streak);
    CARRY(carry, polling.changes);
    CARRY(carry, polling.last_departure_step);
    CARRY(carry, outside.is_calm);
    // A process that comes back may have got further by itself.
    if (clock.now_ns >= virtual_clock.now_ns)
        virtual_clock = clock;
    if (steps > scheduler.steps) {
        pace.others_steps += steps - scheduler.steps;
        scheduler.steps = steps;
    }
}

void scheduler_start(struct task *self) {
    self->carrier.hooks->fuel = QUANTUM_FUEL;
    await_turn(self);
    scheduler_perform(self);
    event_started(self);
}

static OUT_OF_LINE void switch_to(struct task *self, struct task *next) {
    __builtin_unwind_init(); // The program's registers go to its stack, where a leak check looks.
    queue_park(self);
    event_parked(self);
    pass_turn(next);
    await_turn(self);
    queue_unpark(self);
    event_resumed(self);
}

static void reschedule(struct task *self, enum offer offer) {
    struct task *next = choose_next(self, offer);
    if (next != self)
        switch_to(self, next);
}

static enum offer do_chores(struct task *self, enum offer offer) {
    outside_collect();
    queue_expire();
    outside_meet_peers(0);
    if (UNLIKELY(outside.has_lost_peers) && self->state == TASK_READY)
        event_rejoin_peers(self);
    if (scheduler.steps < pace.next_chore_step)
        return offer;
    pace.next_chore_step = scheduler.steps + CHORE_STEPS;
    wait_poll();
    if (chooser.now_and_then)
        chooser.now_and_then();
    event_time_passes();
    if (scheduler.steps < pace.next_fair_step)
        return offer;
    pace.next_fair_step = scheduler.steps + FAIR_STEPS;
    return tasks.live.count > 1 ? OFFER_FAIR : offer;
}

ALWAYS_INLINE void count_step(struct task *self) {
    self->steps++;
    scheduler.steps++;
    virtual_clock.now_ns += TICK_NS;
    uint64_t hash =
        (pace.schedule_hash ^ self->intent.point->key ^ self->key) * 0x9e3779b97f4a7c15ULL;
    pace.schedule_hash = hash ^ hash >> 29;
}

// Whether the next step brings chores.
ALWAYS_INLINE bool are_chores_due(void) {
    uint64_t then_ns = virtual_clock.now_ns + TICK_NS;
    return scheduler.steps + 1 >= pace.next_chore_step || then_ns >= deadlines.earliest_ns ||
           then_ns >= timers.next_ns ||
           atomic_load_explicit(&outside.is_alerted, memory_order_relaxed);
}

static enum offer take_step(struct task *self, enum offer offer) {
    bool has_chores = are_chores_due();
    count_step(self);
    if (offer == OFFER_YIELD && self->state == TASK_READY)
        polling_mark(self);
    if (chooser.arrive && offer >= OFFER_TURN)
        chooser.arrive(self);
    return has_chores ? do_chores(self, offer) : offer;
}

static OUT_OF_LINE bool offer_in_full(struct task *self, enum offer offer) {
    CHECK(scheduler.holder == self);
    self->ordinal = 0;
    bool must_choose = self->intent.point->has_breakpoint && chooser.reach && chooser.reach(self);
    bool is_step = offer != OFFER_QUIET;
    if (is_step)
        offer = take_step(self, offer);

    if (must_choose || offer >= OFFER_YIELD || self->state != TASK_READY ||
        chooser.wants_say(self, offer))
        reschedule(self, offer);
    else
        self->ordinal++;
    return is_step;
}

static bool may_choose_plainly(const struct task *self) {
    return chooser.next_plainly && !virtual_clock.has_jumped && task_has_work(self);
}

// Most points are uneventful, and need only this part of offer_in_full().
bool scheduler_offer(struct task *self, enum offer offer) {
    if (UNLIKELY(scheduler.steps >= scheduler.alarm_step))
        event_alarm(self);
    struct point *point = self->intent.point;
    self->visit = point->visits++;
    if (UNLIKELY((offer != OFFER_TURN && offer != OFFER_NONE) || point->has_breakpoint ||
                 chooser.is_insistent || are_chores_due() ||
                 (offer == OFFER_TURN && !may_choose_plainly(self))))
        return offer_in_full(self, offer);
    count_step(self);
    self->ordinal = 1;
    if (offer == OFFER_NONE)
        return true;
    if (chooser.arrive)
        chooser.arrive(self);
    struct task *next = choose_next_plainly(self);
    if (UNLIKELY(next != self))
        switch_to(self, next);
    return true;
}

void scheduler_end_quantum(struct task *self, uint32_t position) {
    struct point *point = scheduler_intend(self, position, NULL, OP_NONE, 0);
    uint64_t length = pace.quanta++ < SHORT_QUANTA ? 1 : LONG_QUANTUM;
    self->carrier.hooks->fuel = (int32_t)(QUANTUM_FUEL * length);
    event_quantum_begins(self);
    // Its loop may pass no cancellation point but those within libc, such as printf's.
    if (UNLIKELY(task_is_cancelled(self)) && !self->cancel_asynchronous &&
        !plan_has(PLAN_FIRST_MODELS))
        task_pass_cancel_to_libc(self);
    run_is_large = pace.quanta >= LARGE_RUN_QUANTA;
    scheduler.steps += QUANTUM_STEPS * length - 1;
    pace.quanta_effort += QUANTUM_EFFORT * length;
    virtual_clock.now_ns += QUANTUM_NS * length;
    scheduler_offer(self, polling_observe_quantum(self, point) ? OFFER_YIELD : OFFER_TURN);
}

void scheduler_perform(struct task *self) {
    if (self->intent.operation == OP_NONE)
        return;
    if (UNLIKELY(progress_watch.is_on))
        progress_note(self->intent.point->key, self->intent.object);
    polling_note_operation(self);
    if (chooser.perform)
        chooser.perform(self);
    event_performed(self);
}

void scheduler_block(struct task *self) {
    CHECK(scheduler.holder == self && self->wait);
    queue_set_state(self, TASK_BLOCKED);
    event_blocked(self);
    reschedule(self, OFFER_TURN);
}

void scheduler_end(struct task *self) {
    struct point *point = scheduler_intend(self, 0, NULL, OP_EXIT, self->key);
    self->visit = point->visits++;
    self->ordinal = 0;
    scheduler_perform(self);
    queue_set_state(self, TASK_ENDED);
    wait_wake((const void *)self->key);
    for (unsigned i = 0; i < self->lock_count; i++)
        wait_wake(self->locks[i].lock); // A robust mutex passes to a waiter.
    if (task_own_live_count()) {
        pass_turn(choose_next(self, OFFER_TURN));
        return;
    }
    event_process_ends();
}

void scheduler_before_exit(struct task *self) {
    scheduler_intend(self, __conzz_thread.position, "exit", OP_EXIT, 0);
    if (task_own_live_count() > 1 && chooser.before_exit)
        chooser.before_exit(self);
    scheduler_offer(self, OFFER_TURN);
    event_exiting();
    scheduler_perform(self);
}

void scheduler_rejoin(struct task *self) {
    bool is_new = !self->key;
    outside_return(self);
    await_turn(self);
    atomic_store(&self->carrier.revocation, TURN_KEPT);
    if (is_new) {
        intend_start(self);
        self->carrier.hooks->fuel = QUANTUM_FUEL;
        event_started(self);
    }
    event_ran_unseen(self);
}

void scheduler_take_over(struct task *self, struct task *holder) {
    scheduler.holder = self;
    holder->carrier.hooks->slice++; // Its next function entry or back edge brings it back.
    holder->carrier.hooks->fuel = 0;
    event_ran_unseen(holder);
    queue_set_state(holder, TASK_LOOSE);
    if (task_is_cancelled(holder))
        task_pass_cancel_to_libc(holder);
    pass_turn(choose_next(holder, OFFER_TURN));
}

void scheduler_add_effort(uint64_t effort) { pace.quanta_effort += effort; }

uint64_t scheduler_quanta_effort(void) { return pace.quanta_effort; }

uint64_t scheduler_effort(void) {
    return scheduler.steps + pace.quanta_effort + (uint64_t)DECISION_EFFORT * choices.handovers;
}

struct trace_end scheduler_totals(void) {
    return (struct trace_end){.steps = scheduler.steps - pace.others_steps,
                              .schedule_hash = pace.schedule_hash,
                              .clock_ns = virtual_clock.now_ns,
                              .stall_ns = virtual_clock.stall_ns,
                              .outside_waits = outside.wait_count,
                              .effort = scheduler_effort(),
                              .handovers = choices.handovers,
                              .outside_wait_ns = outside.waited_ns};
}
