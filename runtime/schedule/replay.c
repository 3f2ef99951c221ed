#include "runtime/schedule/replay.h"

#include "runtime/base/mix.h"
#include "runtime/process.h"
#include "runtime/schedule/clock.h"
#include "runtime/schedule/outside.h"
#include "runtime/schedule/queue.h"
#include "runtime/schedule/standing.h"
#include "runtime/signals.h"

// How long the outside may take to repeat what it did in the recorded run. Each time that it does
// not, the next wait is half as long, so a replay that has gone astray still ends soon.
static uint64_t patience_ns = NS_PER_SECOND;

uint32_t replay_decisions_used;

static struct table by_place;
static struct standing standing;

static uint64_t place_of(uint64_t thread, uint64_t point, uint32_t visit, uint16_t turn) {
    return mix(mix(thread, point), (uint64_t)visit << 16 | turn);
}

void replay_begin(const struct decision *decisions, uint32_t count) {
    for (const struct decision *each = decisions; each < decisions + count; each++)
        table_slot(&by_place, place_of(each->thread, each->point, each->visit, each->turn))
            ->pointer = (void *)each;
}

static const struct decision *find(const struct thread *self) {
    const struct table_slot *slot = table_find(
        &by_place, place_of(self->key, self->intent.point->key, self->visit, self->turn));
    return slot ? slot->pointer : NULL;
}

bool replay_has_decision(const struct thread *self) { return find(self) != NULL; }

static bool has_arrived(const struct thread *thread) {
    if (!thread_waits_outside(thread))
        return thread->state == THREAD_READY;
    if (thread->state == THREAD_READY && !thread->wait->timed_out)
        return true;
    return thread->errands || outside_is_ready(thread->wait);
}

// Waits, with the clock stopped, for what woke the thread in the recorded run.
static void await_outside(struct thread *thread) {
    const struct wait *wait = thread_waits_outside(thread) ? thread->wait : NULL;
    bool can_tell = !wait || wait->descriptor_count || wait->is_ready;
    uint64_t limit_ns = can_tell ? patience_ns : NS_PER_MILLISECOND;
    uint64_t waited_ns = 0;
    while (!has_arrived(thread)) {
        if (waited_ns >= limit_ns && !(can_tell && plan_has(PLAN_DEBUGGED))) {
            if (!can_tell)
                break;
            patience_ns /= 2;
            return;
        }
        waited_ns += outside_wait_on(wait, limit_ns);
    }
    if (wait)
        thread->wait->timed_out = false;
    wait_wake_thread(thread);
}

static bool make_runnable(struct thread *next, const struct decision *decision) {
    struct wait *wait = next->wait;
    if (decision->clock_ns)
        queue_advance_clock(decision->clock_ns);
    if (next->state == THREAD_BLOCKED && wait->descriptor_count)
        wait_poll();

    if ((decision->flags & DECISION_TIMED_OUT) && wait && wait->deadline_ns != WAIT_NEVER) {
        if (next->state == THREAD_BLOCKED || thread_waits_outside(next))
            queue_advance_clock(wait->deadline_ns);
        wait->timed_out = wait->deadline_ns <= clock_now_ns;
    } else if ((decision->flags & DECISION_SPURIOUS) && next->state == THREAD_BLOCKED &&
               (wait->flags & WAIT_MAY_BE_SPURIOUS)) {
        wait->woke_spuriously = true;
        queue_set_state(next, THREAD_READY);
        return true;
    } else if (thread_waits_outside(next) || next->state == THREAD_LOOSE ||
               (next->state == THREAD_BLOCKED && decision->clock_ns && signals_expected())) {
        await_outside(next);
    } else if (next->state == THREAD_BLOCKED && wait && wait->blocker && next->turn == 1) {
        // It has not tried its lock yet. When recorded, a breakpoint kept it from queue_exclude().
        queue_set_state(next, THREAD_READY);
    }
    if (wait && wait_may_be_passed_over(wait)) // Older witnesses come from runs that woke all.
        wait_wake_thread(next);
    return false;
}

// The thread that a standing decision names, if it can run.
static struct thread *follow_standing(const struct thread *self) {
    const struct decision *expected = standing_expected(&standing, self);
    if (!expected || thread_waits_outside(self))
        return NULL;
    standing_note(&standing, self, expected);
    struct thread *next = thread_by_key(expected->next);
    if (!next || next->state == THREAD_ENDED)
        return NULL;
    make_runnable(next, expected);
    return next->state == THREAD_READY ? next : NULL;
}

struct choice replay_choose(struct thread *self, enum offer offer) {
    const struct decision *decision = find(self);
    if (decision && (decision->flags & DECISION_STANDS))
        standing_note(&standing, self, decision);
    struct thread *as_before = decision ? NULL : follow_standing(self);
    if (as_before)
        return (struct choice){.next = as_before};
    struct thread *next = decision ? thread_by_key(decision->next) : NULL;
    if (next && next->state != THREAD_ENDED) {
        bool is_spurious = make_runnable(next, decision);
        if (next->state == THREAD_READY) {
            replay_decisions_used++;
            return (struct choice){.next = next, .is_spurious = is_spurious};
        }
    }
    // With no decision here, the recorded thread did not have to wait.
    if (!decision && self->state == THREAD_BLOCKED && thread_waits_outside(self) &&
        self->wait->descriptor_count && replay_decisions_used < by_place.count) {
        await_outside(self);
        if (self->state == THREAD_READY)
            self->turn--;
    }
    return (struct choice){.next = choice_by_default(self, offer)};
}
