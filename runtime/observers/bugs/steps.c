#include "runtime/observers/bugs/steps.h"

#include "common/format/plan.h"
#include "runtime/core/clock.h"
#include "runtime/core/queue.h"
#include "runtime/observers/bugs/bug.h"
#include "runtime/observers/bugs/deadlock.h"
#include "runtime/program/module.h"

// They bound the trace of a long run. Each kind has its own count, so that hand-overs among pollers
// do not crowd out the forced switches and holds that come later.
enum { MOST_OF_A_KIND = 2048, MOST_HELD_LISTED = 8 };
enum step_kind {
    STEP_PLAIN,
    STEP_FORCED,
    STEP_AFTER_HOLD,
    STEP_OF_LANES,
    STEP_OF_MEMORY,
    STEP_KINDS
};

static struct {
    unsigned counts[STEP_KINDS];
    uint64_t stall_ns; // As of the last step.
} told;

static struct actor standing(const struct task *task, enum actor_role role) {
    const struct intent *intent = &task->intent;
    struct actor actor = {.role = role,
                          .task = task,
                          .position = intent->point->position,
                          .operation = intent->call,
                          .flags = task->wait ? ACTOR_IN_WAIT : 0U};
    if (task->state == TASK_ENDED) {
        actor.operation = "thread exit";
    } else if (intent->operation == OP_START) {
        actor.operation = "thread start";
    } else if (intent->operation != OP_JOIN) {
        actor.address = intent->object;
        actor.size = intent->call ? 0 : intent->size;
        actor.flags |= (intent->operation == OP_WRITE ? ACTOR_WRITES : 0U) |
                       (intent->is_atomic ? ACTOR_ATOMIC : 0U) |
                       (intent->operation == OP_SLEEP ? ACTOR_SLEEPS : 0U);
    }
    return actor;
}

// A thread whose own wait ran out during the jump was held only from then on.
static void add_held(const struct task_list *list, const struct task *next, uint64_t jump_ns) {
    for (unsigned i = 0, listed = 0; i < list->count && listed < MOST_HELD_LISTED; i++) {
        const struct task *task = list->items[i];
        struct actor actor = standing(task, ROLE_HELD);
        actor.value = jump_ns;
        if (task->wait && task->wait->timed_out &&
            task->wait->deadline_ns <= virtual_clock.now_ns &&
            virtual_clock.now_ns - task->wait->deadline_ns < jump_ns)
            actor.value = virtual_clock.now_ns - task->wait->deadline_ns;
        if (task == next || task->polling.is_polling || !actor.value)
            continue;
        bug_add_to_step(&actor);
        listed++;
    }
}

void steps_note_hand_over(const struct task *self, const struct task *next,
                          unsigned decision_flags) {
    uint64_t jump_ns = virtual_clock.stall_ns - told.stall_ns;
    bool is_forced = decision_flags & DECISION_FORCED;
    enum step_kind kind = is_forced ? STEP_FORCED : jump_ns ? STEP_AFTER_HOLD : STEP_PLAIN;
    if ((next == self && !(decision_flags & DECISION_TIMED_OUT)) ||
        told.counts[kind] == MOST_OF_A_KIND)
        return;
    told.counts[kind]++;
    told.stall_ns = virtual_clock.stall_ns;

    bug_begin_step(&(struct trace_step){.next = task_lane(next)->key,
                                        .clock_ns = virtual_clock.now_ns,
                                        .next_number = task_lane(next)->label,
                                        .flags = decision_flags});
    struct actor actor = standing(self, ROLE_SWITCHED);
    if (!is_forced && self->state != TASK_ENDED)
        deadlock_describe_wait(&actor);
    bug_add_to_step(&actor);
    if (decision_flags & DECISION_TIMED_OUT) {
        actor = standing(next, ROLE_TIMED_OUT);
        bug_add_to_step(&actor);
    }
    if (jump_ns) {
        add_held(&queue.held, next, jump_ns);
        add_held(&queue.ready, next, jump_ns);
    }
    bug_commit_step();
}

void steps_note_lane(const struct task *self, const struct task *next, unsigned reason) {
    if (told.counts[STEP_OF_LANES] == MOST_OF_A_KIND)
        return;
    told.counts[STEP_OF_LANES]++;
    bug_begin_step(&(struct trace_step){.next = next->key,
                                        .clock_ns = virtual_clock.now_ns,
                                        .next_number = next->label,
                                        .flags = reason});
    struct actor actor = {.role = ROLE_SWITCHED, .task = self, .operation = ""};
    if (reason == DECISION_INTERRUPTS && (self->is_interrupted || self->intent.call))
        actor = standing(self, ROLE_SWITCHED);
    else if (reason != DECISION_RETURNS)
        actor.position = __conzz_thread.position & POSITION_MASK;
    actor.flags |= self->is_interrupted ? 0 : ACTOR_IN_WAIT;
    bug_add_to_step(&actor);
    bug_commit_step();
}

void steps_note_fault(const struct task *self, const char *call, uint32_t position) {
    bug_begin_step(&(struct trace_step){.clock_ns = virtual_clock.now_ns});
    bug_add_to_step(
        &(struct actor){.role = ROLE_FAULT, .task = self, .position = position, .operation = call});
    bug_commit_step();
}

void steps_note_memory(const struct actor *operation, const struct actor *missed) {
    if (told.counts[STEP_OF_MEMORY] == MOST_OF_A_KIND)
        return;
    told.counts[STEP_OF_MEMORY]++;
    bug_begin_step(&(struct trace_step){.clock_ns = virtual_clock.now_ns});
    bug_add_to_step(operation);
    if (missed)
        bug_add_to_step(missed);
    bug_commit_step();
}
