// Who hears each of the scheduler's events.
#include "runtime/core/events.h"

#include "runtime/base/run.h"
#include "runtime/choosers/breakpoint.h"
#include "runtime/choosers/choosers.h"
#include "runtime/choosers/policy/policy.h"
#include "runtime/choosers/replay.h"
#include "runtime/choosers/script/spins.h"
#include "runtime/choosers/search.h"
#include "runtime/core/choose.h"
#include "runtime/core/outside.h"
#include "runtime/core/polling.h"
#include "runtime/core/progress.h"
#include "runtime/core/queue.h"
#include "runtime/core/scheduler.h"
#include "runtime/core/ticks.h"
#include "runtime/core/timer.h"
#include "runtime/entry/anchor.h"
#include "runtime/entry/process.h"
#include "runtime/log/stop.h"
#include "runtime/models/io/async_io.h"
#include "runtime/models/libc/loader.h"
#include "runtime/models/libc/peers.h"
#include "runtime/models/signal/signal.h"
#include "runtime/models/sync/keys.h"
#include "runtime/models/sync/sleepers.h"
#include "runtime/models/sync/thread.h"
#include "runtime/models/weak/stores.h"
#include "runtime/models/weak/unknown_code.h"
#include "runtime/observers/bugs/access.h"
#include "runtime/observers/bugs/bug.h"
#include "runtime/observers/bugs/deadlock.h"
#include "runtime/observers/bugs/death.h"
#include "runtime/observers/bugs/hang.h"
#include "runtime/observers/bugs/heap_errors.h"
#include "runtime/observers/bugs/identity.h"
#include "runtime/observers/bugs/steps.h"
#include "runtime/observers/coverage/operations.h"
#include "runtime/observers/coverage/pairs.h"
#include "runtime/observers/races/crossings.h"
#include "runtime/observers/races/history.h"
#include "runtime/observers/races/implied.h"
#include "runtime/observers/races/lanes.h"
#include "runtime/observers/races/race.h"
#include "runtime/observers/races/recent.h"
#include "runtime/observers/races/rules.h"
#include "runtime/observers/races/segment.h"
#include "runtime/observers/races/shadow.h"
#include "runtime/observers/races/sync.h"
#include "runtime/observers/races/watch.h"
#include "runtime/processes/membership.h"
#include "runtime/processes/roster.h"
#include "runtime/processes/shared_memory.h"
#include "runtime/program/context.h"

// A forked child keeps all that is not listed here: its parent's memory, code, clock, breakpoints,
// descriptors and access history.
void event_forked(struct task *self, uint32_t ordinal) {
    moves_give_up(OBSTACLE_PROCESSES);
    membership_knock();
    uint64_t key = process_forked(self, ordinal);
    anchor_forked();
    // core/
    tasks_forked(self, key);
    polling_reset();
    queue_forked(self);
    progress_end_watch();
    timers_forked();
    ticks_forked();
    choices.handovers = 0;
    // choosers/
    search_reset();
    replay_forked();
    // observers/
    death_note_forked();
    hang_forked();
    pairs_forked();
    watch_reset();
    // models/
    async_io_forked();
    peers_forked();
    signals_forked(self);
    sleepers_forked();

    crossings_begin();
    membership_enter(self);
}

// Whatever is not listed here is the set-up's, and the same under every plan.
void event_new_plan(struct task *self) {
    process_take_plan();
    // program/
    module_rearm();
    contexts_rearm();
    // core/
    task_rearm(self);
    self->carrier.hooks->slice++; // Its cached contexts are the set-up's.
    self->carrier.hooks->lists_comparisons = this_run.lists_comparisons;
    // observers/
    sync_spawn(NULL, self);
}

void event_set_up_ends(void) {
    static bool has_ended;
    if (has_ended)
        return;
    has_ended = true;
    struct task *first = tasks.all.items[0];
    task_forget_entries(first);
    choosers_end_set_up(first);
    polling_reset();
    polling_choose_polls();
    race_vary_sample(steering.seed);
    event_memory_is_chosen(first);
}

void event_memory_is_chosen(struct task *self) {
    this_run.keeps_stores = plan_has(PLAN_CHECK) && memory_rarity(this_run.memory) &&
                            (run_model() != MODEL_SC || run_is_exhaustive());
    if (this_run.keeps_stores)
        self->carrier.hooks->skips_boundaries = false;
}

void event_alarm(struct task *self) { anchor_hear_step(self); }

void event_access_alarm(void) { anchor_hear_access(); }

void event_cut(void) { anchor_cut(); }

void event_silence(uint64_t ns) { anchor_hear_silence(ns); }

void event_created(struct task *parent, struct task *child) {
    if (parent)
        ticks_start_if_known();
    sync_spawn(parent, child);
    signals_inherit(child, parent);
}

void event_started(struct task *self) { signals_bind(self); }
void event_last_destructors(unsigned key) { keys_finish_after(key); }
void event_ending(struct task *self) {
    rules_note_step(self);
    lanes_end(self);
    sync_end(self);
    thread_end_stack(self);
    loader_wake_waiters();
}

void event_slice_begins(struct task *self) {
    recent_forget();
    segment_begin_quantum(self);
}

void event_quantum_begins(struct task *self) { segment_begin_quantum(self); }

void event_handed_over(const struct task *self, const struct task *next, unsigned decision_flags) {
    if (plan_has(PLAN_DESCRIBE))
        steps_note_hand_over(self, next, decision_flags);
}

static void around_switch(struct task *self) {
    sync_around_switch(self);
    if (UNLIKELY(this_run.keeps_stores))
        unknown_code_around_switch(self);
}

void event_parked(struct task *self) {
    rules_note_step(self);
    around_switch(self);
    pairs_stand(self, self->intent.point->position);
    watch_add(self);
}

void event_resumed(struct task *self) {
    pairs_resume(self);
    watch_remove(self);
    around_switch(self);
}

void event_blocked(struct task *self) {
    loader_wake_waiters();
    deadlock_check_cycle(self);
    hang_check();
}
void event_ran_unseen(struct task *task) {
    sync_unseen(task);
    moves_give_up(OBSTACLE_OUTSIDE);
    if (this_run.keeps_stores)
        views_sync_all(task);
}
void event_touches(struct task *self, const void *object) {
    heap_errors_check(self, object);
    if (self->intent.size)
        implied_perform(self);
}
void event_performed(const struct task *self) {
    operations_note(self);
    rules_note_step(self);
    if (UNLIKELY(this_run.keeps_stores) && self->intent.call)
        views_note_call(self);
    if (UNLIKELY(outside.has_peers))
        peers_note_operation(self);
}

void event_frees(struct task *self, uintptr_t block, size_t size) {
    watch_note_end(block, size);
    if (UNLIKELY(moves.is_listing))
        spins_note_effect(self);
    if (plan_has(PLAN_CHECK))
        shadow_free(&(struct access){.task = self,
                                     .address = block,
                                     .size = size,
                                     .position = __conzz_thread.position & POSITION_MASK,
                                     .is_write = true,
                                     .is_free = true});
}

void event_block_reused(uintptr_t block, size_t size) {
    shadow_reset(block, size);
    if (LIKELY(!this_run.keeps_stores))
        return;
    spins_settle();
    locations_forget(block, size);
}

void event_time_passes(void) {
    loader_wake_waiters();
    deadlock_check_suspect();
    hang_note_time();
}

void event_standstill(void) { deadlock_report_standstill(); }
void event_livelock(void) { deadlock_report_livelock(); }
void event_exiting(void) { deadlock_check_at_exit(); }
void event_process_ends(void) {
    process_finish();
    membership_leave(true);
}

void event_program_ends(void) {
    process_finish();
    membership_leave(false);
}

void event_run_ends(void) {
    process_finish();
    membership_end_run();
    run_stop();
}

void event_exec_failed(struct task *self) {
    process_go_on();
    if (roster_head()->epoch)
        membership_rejoin(self);
}

void event_alerted(void) { signals_collect(); }
enum signal_effect event_signal_is_pending(struct task *self) {
    moves_give_up(OBSTACLE_SIGNALS);
    if (this_run.keeps_stores)
        views_sync_all(self);
    return signals_deliver(self);
}
bool event_may_get_signal(void) { return signals_expected(); }
bool event_may_get_write(void) { return shared_memory.count && peers_may_act(); }

void event_meet_peers(unsigned stirs) { membership_meet(stirs); }
bool event_may_pass_turn(const struct task *proxy) { return membership_may_pass(proxy); }
void event_pass_turn(struct task *proxy) { membership_pass(proxy); }
void event_mind_door(struct task *self) { membership_mind_door(self); }
void event_rejoin_peers(struct task *self) { membership_rejoin(self); }
void event_proxy_moves(struct task *proxy) { watch_remove(proxy); }
void event_proxy_stands(struct task *proxy) { watch_add(proxy); }
bool event_is_watched(const struct task *task) { return task_history(task)->watch_place; }

void event_carry(struct carry *carry) {
    scheduler_carry(carry);
    CARRY(carry, steering.rng);
    CARRY(carry, steering.stage);
    CARRY(carry, steering.steps_in_stage);
    search_carry(carry);
    breakpoints_carry(carry);
}

void event_carry_task(struct carry *carry, struct task *task) {
    CARRY(carry, *task_policy(task));
    breakpoints_carry_hold(carry, task);
    CARRY(carry, task_signals(task)->awaited);
}

size_t event_question(enum question question, struct task *task, uint8_t *bytes, size_t room) {
    return question == QUESTION_LINES ? identity_answer(task, bytes)
                                      : bug_answer(question, task, bytes, room);
}
