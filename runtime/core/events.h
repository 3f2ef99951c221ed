// runtime/core/events.h: all that the scheduler tells, or asks, the layers above it.
//
// entry/events.c says who hears each one. These are plain calls, which the linker inlines. Callers
// hold the turn.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct task;

// The life of a task. `parent` is NULL for the first, and for one that we did not make.
void event_created(struct task *parent, struct task *child);
void event_started(struct task *self);     // In its own thread.
void event_last_destructors(unsigned key); // Outside the runtime. Those up to `key` have run.
void event_ending(struct task *self);

// Its turn. A slice lasts from one hand-over to the next, and has one quantum or more.
void event_slice_begins(struct task *self);
void event_quantum_begins(struct task *self);
void event_handed_over(const struct task *self, const struct task *next, unsigned decision_flags);
void event_parked(struct task *self);
void event_resumed(struct task *self);
void event_blocked(struct task *self);
void event_ran_unseen(struct task *task); // Without the turn, so it may have synchronised.

// Its operations.
void event_touches(struct task *self, const void *object); // Which may have been freed.
void event_performed(const struct task *self);
void event_frees(struct task *self, uintptr_t block, size_t size);
void event_block_reused(uintptr_t block, size_t size);

// The process as a whole.
void event_time_passes(void);          // Now and then.
_Noreturn void event_standstill(void); // Every thread is blocked for good,
_Noreturn void event_livelock(void);   // or spins in a loop that changes nothing.
void event_exiting(void);              // The other threads have had their last chance to run.
void event_process_ends(void);         // By an exit or a crash. A second call does nothing.
void event_program_ends(void);         // By an exec.
_Noreturn void event_run_ends(void);   // By a bug.
void event_exec_failed(struct task *self);

// Before a thread is made. The plan's seed and policy count only from the first of these, so that
// the set-up before it is the same under every plan.
void event_set_up_ends(void);
void event_memory_is_chosen(struct task *self); // Then, and at an anchor.
// The run has come as far as `scheduler.alarm_step`, or as `shadow_alarm_count`.
void event_alarm(struct task *self);
void event_access_alarm(void);
// The holder of the turn has spent this much CPU time with no scheduling point (ticks.h).
void event_silence(uint64_t ns);
// The run has shown all that it was asked for.
_Noreturn void event_cut(void);

// A warm run begins, and the channel holds its plan.
void event_new_plan(struct task *self);

// In the child of a fork by `self`. `ordinal` counts the earlier forks of `self`.
void event_forked(struct task *self, uint32_t ordinal);

// Signals and other processes.
enum signal_effect { SIGNAL_NONE_RAN, SIGNAL_RESTARTS, SIGNAL_INTERRUPTS };

void event_alerted(void); // After wait_alert().

// Clears PENDING_SIGNAL and runs the thread's handlers, outside the runtime. Keeps errno.
enum signal_effect event_signal_is_pending(struct task *self);

// Whether another process could still send a signal that matters, or write to our memory.
bool event_may_get_signal(void);
bool event_may_get_write(void);

// The processes that share the turn (runtime/processes/), in a process that `outside.has_peers`.
void event_meet_peers(unsigned stirs);
bool event_may_pass_turn(const struct task *proxy); // If not, the proxy has ended.
void event_pass_turn(struct task *proxy);
void event_mind_door(struct task *self); // Returns once it has passed the turn on.
void event_rejoin_peers(struct task *self);
void event_proxy_moves(struct task *proxy);
void event_proxy_stands(struct task *proxy);
bool event_is_watched(const struct task *task); // It is parked just before its access.

// State that travels with the turn. One function both writes and reads it.
struct carry {
    uint8_t *next;
    bool is_out;
};

static inline void carry_value(struct carry *carry, void *value, size_t size) {
    memcpy(carry->is_out ? carry->next : value, carry->is_out ? value : carry->next, size);
    carry->next += size;
}
#define CARRY(carry, value) carry_value(carry, &(value), sizeof(value))

void event_carry(struct carry *carry);
void event_carry_task(struct carry *carry, struct task *task);

// What another process asks about a thread of ours. The answer replaces `bytes`; returns its size.
enum question { QUESTION_ACTOR, QUESTION_TASK, QUESTION_LINES, QUESTION_COUNT };
size_t event_question(enum question question, struct task *task, uint8_t *bytes, size_t room);
