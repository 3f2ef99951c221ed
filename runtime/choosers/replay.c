#include "runtime/choosers/replay.h"

#include "runtime/base/mix.h"
#include "runtime/base/run.h"
#include "runtime/choosers/usual.h"
#include "runtime/core/choose.h"
#include "runtime/core/clock.h"
#include "runtime/core/events.h"
#include "runtime/core/outside.h"
#include "runtime/core/queue.h"
#include "runtime/core/standing.h"
#include "runtime/core/wait.h"

static struct {
    // How long the outside may take to repeat what it did in the recorded run. Each time that it
    // does not, the next wait is half as long, so a replay that has gone astray still ends soon.
    uint64_t outside_limit_ns;
    uint32_t decisions_used;
    struct table decisions, values;
    struct standing standing;
} replay = {.outside_limit_ns = NS_PER_SECOND};

static uint64_t place_of(uint64_t task, uint64_t point, uint32_t visit, uint16_t ordinal) {
    return mix(mix(task, point), (uint64_t)visit << 16 | ordinal);
}

static const struct decision *find(const struct task *self) {
    const struct table_slot *slot =
        table_find(&replay.decisions,
                   place_of(self->key, self->intent.point->key, self->visit, self->ordinal));
    return slot ? slot->pointer : NULL;
}

static bool has_decision(const struct task *self, __attribute__((unused)) enum offer offer) {
    return find(self) != NULL;
}

static bool has_arrived(const struct task *task) {
    if (!task_waits_outside(task))
        return task->state == TASK_READY;
    if (task->state == TASK_READY && !task->wait->timed_out)
        return true;
    return task->pending || outside_is_ready(task->wait);
}

// Waits, with the clock stopped, for what woke the thread in the recorded run.
static void await_outside(struct task *task) {
    const struct wait *wait = task_waits_outside(task) ? task->wait : NULL;
    bool can_tell = !wait || wait->descriptor_count || wait->is_ready;
    uint64_t limit_ns = can_tell ? replay.outside_limit_ns : NS_PER_MILLISECOND;
    uint64_t waited_ns = 0;
    while (task->state != TASK_ENDED && !has_arrived(task)) {
        if (waited_ns >= limit_ns && !(can_tell && plan_has(PLAN_DEBUGGED))) {
            if (!can_tell)
                break;
            replay.outside_limit_ns /= 2;
            return;
        }
        waited_ns += outside_wait_on(wait, limit_ns);
    }
    if (wait && task->wait)
        task->wait->timed_out = false;
    wait_wake_task(task);
}

static bool make_runnable(struct task *next, const struct decision *decision) {
    struct wait *wait = next->wait;
    if (decision->clock_ns)
        queue_advance_clock(decision->clock_ns);
    if (next->state == TASK_BLOCKED)
        outside_meet_peers(wait_is_polled(wait) && wait->operation != OP_SLEEP ? STIR_IDLE : 0);
    if (next->state == TASK_ENDED) // With its process.
        return false;
    if (next->state == TASK_BLOCKED && (wait->descriptor_count || outside.is_calm))
        wait_poll();

    if ((decision->flags & DECISION_TIMED_OUT) && wait && wait->deadline_ns != WAIT_NEVER) {
        if (next->state == TASK_BLOCKED || task_waits_outside(next))
            queue_advance_clock(wait->deadline_ns);
        wait->timed_out = wait->deadline_ns <= virtual_clock.now_ns;
    } else if ((decision->flags & DECISION_SPURIOUS) && next->state == TASK_BLOCKED &&
               (wait->flags & WAIT_MAY_BE_SPURIOUS)) {
        wait->woke_spuriously = true;
        queue_set_state(next, TASK_READY);
        return true;
    } else if (task_waits_outside(next) || next->state == TASK_LOOSE ||
               (next->state == TASK_BLOCKED && decision->clock_ns && event_may_get_signal())) {
        await_outside(next);
    } else if (next->state == TASK_BLOCKED && wait && wait->blocker && next->ordinal == 1) {
        // It has not tried its lock yet. When recorded, a breakpoint kept it from queue_exclude().
        queue_set_state(next, TASK_READY);
    }
    if (wait && wait_may_be_passed_over(wait)) // Older witnesses come from runs that woke all.
        wait_wake_task(next);
    return false;
}

// The thread that a standing decision names, if it can run.
static struct task *follow_standing(const struct task *self) {
    const struct decision *expected = standing_expected(&replay.standing, self);
    if (!expected || task_waits_outside(self))
        return NULL;
    standing_note(&replay.standing, self, expected);
    struct task *next = task_by_key(expected->next);
    if (!next || next->state == TASK_ENDED)
        return NULL;
    make_runnable(next, expected);
    return next->state == TASK_READY ? next : NULL;
}

static struct handover next_as_recorded(struct task *self, enum offer offer) {
    const struct decision *decision = find(self);
    if (decision && (decision->flags & DECISION_STANDS))
        standing_note(&replay.standing, self, decision);
    struct task *as_before = decision ? NULL : follow_standing(self);
    if (as_before)
        return (struct handover){.next = as_before};
    struct task *next = decision ? task_by_key(decision->next) : NULL;
    if (next && next->state != TASK_ENDED) {
        bool is_spurious = make_runnable(next, decision);
        if (next->state == TASK_READY) {
            replay.decisions_used++;
            return (struct handover){.next = next, .is_spurious = is_spurious};
        }
    }
    // With no decision here, the recorded thread did not have to wait.
    if (!decision && self->state == TASK_BLOCKED && task_waits_outside(self) &&
        self->wait->descriptor_count && replay.decisions_used < replay.decisions.count) {
        await_outside(self);
        if (self->state == TASK_READY)
            self->ordinal--;
    }
    return (struct handover){.next = usual_next(self, offer)};
}

static unsigned pick(enum choice_kind kind, uint64_t place, const struct options *options) {
    const struct table_slot *stored = table_find(&replay.values, mix(place, kind));
    for (unsigned i = 0; stored && i < options->count; i++)
        if (options->values[i] == stored->number)
            return i;
    return choice_is_of_memory(kind) ? 0 : usual_pick(kind, place, options);
}

void replay_begin(const struct channel *channel) {
    for (uint32_t i = 0; i < at_most(channel->decision_count, CHANNEL_MAX_DECISIONS); i++) {
        const struct decision *each = &channel->decisions[i];
        table_slot(&replay.decisions,
                   place_of(each->thread, each->point, each->visit, each->ordinal))
            ->pointer = (void *)each;
    }
    // Of two at one place the first counts; its value is no option the second time.
    for (uint32_t i = at_most(channel->choice_count, CHANNEL_MAX_CHOICES); i--;) {
        const struct choice *each = &channel->choices[i];
        table_slot(&replay.values, mix(each->place, each->kind))->number = each->value;
    }
    chooser = (struct chooser){
        .pick = pick, .next = next_as_recorded, .wants_say = has_decision, .is_insistent = true};
}

uint32_t replay_decisions_used(void) { return replay.decisions_used; }

void replay_forked(void) { replay.decisions_used = 0; }
