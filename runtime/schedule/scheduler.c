#include "runtime/schedule/scheduler.h"

#include "runtime/base/arena.h"
#include "runtime/base/mix.h"
#include "runtime/check/segment.h"
#include "runtime/check/sync.h"
#include "runtime/check/watch.h"
#include "runtime/coverage/pairs.h"
#include "runtime/process.h"
#include "runtime/report/bug.h"
#include "runtime/report/limit.h"
#include "runtime/report/trace_writer.h"
#include "runtime/schedule/breakpoint.h"
#include "runtime/schedule/clock.h"
#include "runtime/schedule/deadlines.h"
#include "runtime/schedule/deadlock.h"
#include "runtime/schedule/handover.h"
#include "runtime/schedule/outside.h"
#include "runtime/schedule/overtime.h"
#include "runtime/schedule/policy/policy.h"
#include "runtime/schedule/polling.h"
#include "runtime/schedule/progress.h"
#include "runtime/schedule/queue.h"
#include "runtime/schedule/replay.h"
#include "runtime/schedule/standing.h"
#include "runtime/schedule/watchdog.h"
#include "runtime/signals.h"

enum {
    TICK_NS = 100,
    CHORE_STEPS = 1024, // Between looks at the outside and at overdue holds.
    FAIR_STEPS = 16384, // Between turns for the thread that has waited longest.
    QUANTUM_STEPS = 32, // What a quantum weighs in those budgets.
    QUANTUM_NS = 20000,
    SHORT_QUANTA = 64,
    LONG_QUANTUM = 6,
    LARGE_RUN_QUANTA = 2,
    EVENTS_PER_POINT = 8,
    MOST_EVENTS = 16384, // After these, only operations at new places are listed.
    THREADS_PER_LATE_EVENT = 2,
    DECISION_EFFORT = 64, // Most are a switch of kernel threads.
    QUANTUM_EFFORT = 1024,
};

uint64_t scheduler_steps;
uint32_t scheduler_decisions, scheduler_unlisted_switches;
struct thread *volatile scheduler_holder;

static uint64_t schedule_hash, slices, quanta_effort;
static uint64_t next_chore_step = CHORE_STEPS, next_fair_step = FAIR_STEPS;
static uint32_t events_listed;
static struct table late_events; // How many were listed, by point.
static struct abi_cache_slot context_cache[ABI_CACHE_SLOTS] SPARSE;

static bool is_replay(void) { return process_settings.policy == POLICY_REPLAY; }

static void begin_slice(struct thread *self) {
    self->hooks->cache = context_cache;
    self->hooks->slice = mix(++slices, 0);
    self->hooks->skips_boundaries = !plan_has(PLAN_TRACK_CALLS);
    recent_forget();
    segment_begin_quantum(self);
}

// A thread starts at a position of its own, which stands for its routine.
static void intend_start(struct thread *thread) {
    struct point *start = arena_allocate(sizeof *start);
    start->site = start->key = thread->kind | 1;
    thread->intent = (struct intent){.point = start, .operation = OP_START, .object = thread->key};
}

// Reading the cache maps its pages, which a fork then does more cheaply than each run's faults.
void scheduler_init(void) {
    for (size_t i = 0; i < ABI_CACHE_SLOTS; i += PAGE_BYTES / sizeof *context_cache / 2)
        (void)*(volatile uint64_t *)&context_cache[i].tag;
}

void scheduler_begin(struct thread *first) {
    policy_begin(&process_channel->plan);
    polling_begin(process_settings.seed);
    choice_begin();
    if (is_replay() && process_channel->decision_count <= CHANNEL_MAX_DECISIONS)
        replay_begin(process_channel->decisions, process_channel->decision_count);
    scheduler_add(first);
    scheduler_holder = first;
    first->hooks->fuel = QUANTUM_FUEL;
    begin_slice(first);
}

void scheduler_forked(struct thread *self) {
    polling_begin(process_settings.seed);
    self->polling.is_polling = false;
    queue_reset(self);
    choice_begin();
    watch_reset();
    progress_end_watch();
    scheduler_decisions = replay_decisions_used = 0;
}

void scheduler_add(struct thread *thread) {
    intend_start(thread);
    thread->last_ran_step = scheduler_steps;
    queue_add(thread);
    if (policy->arrive)
        policy->arrive(thread);
}

static void await_turn(struct thread *self) {
    uint64_t nap_ns = watchdog_first_nap_ns();
    while (!handover_await(self, nap_ns))
        nap_ns = watchdog_look(self, nap_ns);
    begin_slice(self);
}

static void note_parked(struct thread *thread) {
    pairs_stand(thread, thread->intent.point->position);
    queue_park(thread);
    watch_add(thread);
}

static void note_resumed(struct thread *thread) {
    pairs_resume(thread);
    queue_unpark(thread);
    watch_remove(thread);
}

static void pass_turn(struct thread *next) {
    scheduler_holder = next;
    handover_give(next);
}

void scheduler_start(struct thread *self) {
    self->hooks->fuel = QUANTUM_FUEL;
    await_turn(self);
    scheduler_perform(self);
}

// Whether a replay must choose here too, and needs to know no more than who goes next.
static bool may_stand(const struct thread *self, struct choice choice, enum offer offer) {
    const struct wait *wait = choice.next->wait;
    bool gives_way =
        self->state == THREAD_BLOCKED || (self->state == THREAD_READY && offer == OFFER_YIELD);
    bool is_clock_known =
        !queue_clock_has_jumped || (wait && wait->timed_out && wait->deadline_ns == clock_now_ns);
    return gives_way && is_clock_known && !choice.is_spurious && !thread_waits_outside(self) &&
           !thread_waits_outside(choice.next);
}

static void record(const struct thread *self, struct choice choice, enum offer offer) {
    const struct wait *wait = choice.next->wait;
    bool was_free =
        self->state == THREAD_HELD || (self->state == THREAD_READY && offer < OFFER_YIELD);
    struct decision decision = {
        .thread = self->key,
        .point = self->intent.point->key,
        .next = choice.next->key,
        .clock_ns = queue_clock_has_jumped ? clock_now_ns : 0,
        .visit = self->visit,
        .turn = self->turn,
        .flags = (uint16_t)((was_free && choice.next != self ? DECISION_FORCED : 0) |
                            (choice.is_spurious ? DECISION_SPURIOUS : 0) |
                            (wait && wait->timed_out ? DECISION_TIMED_OUT : 0)),
    };
    if (++scheduler_decisions > STANDING_AFTER_DECISIONS && may_stand(self, choice, offer))
        decision.flags |= DECISION_STANDS;
    bool is_covered =
        (decision.flags & DECISION_STANDS) && standing_note(&standing_recorded, self, &decision);
    queue_clock_has_jumped = false;
    if (is_covered) {
        scheduler_unlisted_switches += choice.next != self;
        return;
    }
    trace_write(TRACE_DECISION, &decision, sizeof decision);
    if (plan_has(PLAN_DESCRIBE) && choice.next != self)
        bug_describe_step(self, self->intent.call, self->intent.point->position, choice.next,
                          decision.flags);
}

// While it is choosing, the thread counts as parked, because a wake-up may be meant for it.
static struct thread *decide(struct thread *self, enum offer offer) {
    enum thread_state state = self->state;
    uint16_t turn = self->turn;
    self->last_ran_step = scheduler_steps;
    queue_park(self);
    struct choice choice = is_replay() ? replay_choose(self, offer) : choice_make(self, offer);
    queue_unpark(self);

    bool needs_no_record = choice.next == self && !queue_clock_has_jumped && offer < OFFER_YIELD &&
                           state != THREAD_BLOCKED;
    if (!needs_no_record && self->turn == turn) {
        enum thread_state now = self->state;
        self->state = state; // What the thread offered, whatever has woken it since.
        record(self, choice, offer);
        self->state = now;
    }
    self->turn++;
    polling_clear(choice.next);
    return choice.next;
}

static void switch_to(struct thread *self, struct thread *next) {
    sync_around_switch(self);
    note_parked(self);
    pass_turn(next);
    await_turn(self);
    note_resumed(self);
    sync_around_switch(self);
}

static void reschedule(struct thread *self, enum offer offer) {
    struct thread *next = decide(self, offer);
    if (next != self)
        switch_to(self, next);
}

static enum offer do_chores(enum offer offer) {
    outside_collect();
    queue_expire();
    if (scheduler_steps < next_chore_step)
        return offer;
    next_chore_step = scheduler_steps + CHORE_STEPS;
    wait_poll();
    breakpoints_release_overdue();
    deadlock_check_suspect();
    if (scheduler_steps < next_fair_step)
        return offer;
    next_fair_step = scheduler_steps + FAIR_STEPS;
    return threads_live.count > 1 ? OFFER_FAIR : offer;
}

static void count_step(struct thread *self) {
    self->steps++;
    scheduler_steps++;
    clock_now_ns += TICK_NS;
    uint64_t hash = (schedule_hash ^ self->intent.point->key ^ self->key) * 0x9e3779b97f4a7c15ULL;
    schedule_hash = hash ^ hash >> 29;
}

// Whether the next step brings chores.
static bool are_chores_due(void) {
    uint64_t then_ns = clock_now_ns + TICK_NS;
    return scheduler_steps + 1 >= next_chore_step || then_ns >= deadlines_earliest_ns ||
           then_ns >= timers_next_ns ||
           atomic_load_explicit(&outside_alerted, memory_order_relaxed);
}

static enum offer take_step(struct thread *self, enum offer offer) {
    bool has_chores = are_chores_due();
    count_step(self);
    if (offer == OFFER_YIELD && self->state == THREAD_READY)
        polling_mark(self);
    if (policy->arrive && offer >= OFFER_TURN)
        policy->arrive(self);
    return has_chores ? do_chores(offer) : offer;
}

static OUT_OF_LINE bool offer_in_full(struct thread *self, enum offer offer) {
    self->turn = 0;
    bool must_choose =
        self->intent.point->has_breakpoint && !is_replay() && breakpoints_arrive(self);
    bool is_step = offer != OFFER_QUIET;
    if (is_step)
        offer = take_step(self, offer);

    if (is_replay())
        must_choose = replay_has_decision(self);
    else if (offer == OFFER_TURN)
        must_choose |= choice_is_open();
    if (must_choose || offer >= OFFER_YIELD || self->state != THREAD_READY)
        reschedule(self, offer);
    else
        self->turn++;
    return is_step;
}

static OUT_OF_LINE void give_way(struct thread *self, struct thread *next) {
    self->turn = 0;
    record(self, (struct choice){.next = next}, OFFER_TURN);
    self->turn++;
    switch_to(self, next);
}

// Most points are uneventful, and need only this part of offer_in_full().
bool scheduler_offer(struct thread *self, enum offer offer) {
    struct point *point = self->intent.point;
    self->visit = point->visits++;
    if (UNLIKELY((offer != OFFER_TURN && offer != OFFER_NONE) || point->has_breakpoint ||
                 is_replay() || are_chores_due() ||
                 (offer == OFFER_TURN && (queue_clock_has_jumped || !choice_is_plain(self)))))
        return offer_in_full(self, offer);
    count_step(self);
    self->turn = 1;
    if (offer == OFFER_NONE)
        return true;
    if (policy->arrive)
        policy->arrive(self);
    self->last_ran_step = scheduler_steps;
    struct thread *next = choice_make_plain(self);
    if (UNLIKELY(next != self))
        give_way(self, next);
    return true;
}

void scheduler_end_quantum(struct thread *self, uint32_t position) {
    struct point *point = scheduler_intend(self, position, NULL, OP_NONE, 0);
    // A switch empties the context cache, so a long computation gets longer quanta.
    static uint64_t quanta;
    uint64_t length = quanta++ < SHORT_QUANTA ? 1 : LONG_QUANTUM;
    self->hooks->fuel = (int32_t)(QUANTUM_FUEL * length);
    segment_begin_quantum(self);
    run_is_large = quanta >= LARGE_RUN_QUANTA;
    scheduler_steps += QUANTUM_STEPS * length - 1;
    quanta_effort += QUANTUM_EFFORT * length;
    clock_now_ns += QUANTUM_NS * length;
    scheduler_offer(self, polling_observe_quantum(self, point) ? OFFER_YIELD : OFFER_TURN);
}

static OUT_OF_LINE void list_event(const struct thread *self) {
    const struct intent *intent = &self->intent;
    struct trace_event event = {.thread = self->key,
                                .site = intent->point->site,
                                .context = intent->point->context,
                                .object = intent->object,
                                .step = self->steps,
                                .visit = self->visit,
                                .operation = intent->operation,
                                .is_alone = thread_is_alone()};
    if (self->lock_count)
        event.held = (uintptr_t)self->locks[self->lock_count - 1].lock;
    if (++events_listed == MOST_EVENTS)
        limit_reached(LIMIT_GUIDANCE);
    trace_write(TRACE_EVENT, &event, sizeof event);
}

static OUT_OF_LINE void list_late_event(const struct thread *self) {
    if (table_slot(&late_events, self->intent.point->key | 1)->number++ < THREADS_PER_LATE_EVENT)
        list_event(self);
}

void scheduler_perform(struct thread *self) {
    if (self->intent.operation == OP_NONE)
        return;
    if (UNLIKELY(progress_is_watched))
        progress_note(self->intent.point->key, self->intent.object);
    polling_note_operation(self);
    if (policy->perform)
        policy->perform(self);
    uint32_t visit = self->visit;
    if (LIKELY(visit >= EVENTS_PER_POINT && (visit & (visit - 1))) || threads_all.count < 2)
        return;
    if (events_listed < MOST_EVENTS)
        list_event(self);
    else if (!visit)
        list_late_event(self);
}

void scheduler_block(struct thread *self) {
    queue_set_state(self, THREAD_BLOCKED);
    deadlock_check_cycle(self);
    reschedule(self, OFFER_TURN);
}

void scheduler_end(struct thread *self) {
    struct point *point = scheduler_intend(self, 0, NULL, OP_EXIT, self->key);
    self->visit = point->visits++;
    self->turn = 0;
    scheduler_perform(self);
    queue_set_state(self, THREAD_ENDED);
    wait_wake((const void *)self->key);
    for (unsigned i = 0; i < self->lock_count; i++)
        wait_wake(self->locks[i].lock); // A robust mutex passes to a waiter.
    if (threads_live.count) {
        pass_turn(decide(self, OFFER_TURN));
        return;
    }
    process_finish();
}

void scheduler_before_exit(struct thread *self) {
    scheduler_intend(self, __conzz_thread.position, "exit", OP_EXIT, 0);
    if (threads_live.count > 1 && !is_replay() && mix(process_settings.seed, 2) % 8)
        breakpoints_hold(self);
    scheduler_offer(self, OFFER_TURN);
    deadlock_check_at_exit();
    scheduler_perform(self);
}

void scheduler_rejoin(struct thread *self) {
    bool is_new = !self->key;
    outside_return(self);
    await_turn(self);
    atomic_store(&self->revocation, TURN_KEPT);
    if (is_new) {
        intend_start(self);
        self->hooks->fuel = QUANTUM_FUEL;
        signals_bind(self);
    }
    sync_unseen(self);
}

void scheduler_take_over(struct thread *self, struct thread *holder) {
    scheduler_holder = self;
    holder->hooks->slice++; // Its next function entry or back edge brings it back.
    holder->hooks->fuel = 0;
    sync_unseen(holder);
    queue_set_state(holder, THREAD_LOOSE);
    pass_turn(decide(holder, OFFER_TURN));
}

uint64_t scheduler_effort(void) {
    return scheduler_steps + quanta_effort + (uint64_t)DECISION_EFFORT * scheduler_decisions;
}

struct trace_end scheduler_totals(void) {
    return (struct trace_end){.steps = scheduler_steps,
                              .schedule_hash = schedule_hash,
                              .clock_ns = clock_now_ns,
                              .stall_ns = clock_stall_ns,
                              .decisions_used = replay_decisions_used,
                              .outside_waits = outside_wait_count,
                              .effort = scheduler_effort(),
                              .outside_wait_ns = outside_waited_ns,
                              .hold_events = overtime_events};
}
