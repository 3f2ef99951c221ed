#include "runtime/core/choose.h"

#include "runtime/base/mix.h"
#include "runtime/core/choice_log.h"
#include "runtime/core/clock.h"
#include "runtime/core/events.h"
#include "runtime/core/polling.h"
#include "runtime/core/queue.h"
#include "runtime/core/scheduler.h"
#include "runtime/core/wait.h"
#include "runtime/log/check.h"
#include "runtime/log/trace_writer.h"
#include "runtime/memory/arena.h"

struct chooser chooser;
struct choices choices;

struct options *options_begin(void) {
    static struct options options;
    options.count = 0;
    options.promise = 0;
    return &options;
}

void options_add(struct options *options, uint64_t value) {
    options->values =
        arena_grow(options->values, sizeof value, &options->capacity, options->count + 1);
    options->values[options->count++] = value;
}

uint64_t choose_place(const struct task *self) {
    return mix(mix(self->key, self->intent.point->key), self->visit);
}

unsigned choose(enum choice_kind kind, uint64_t place, const struct options *options) {
    CHECK(options->count > 0);
    if (options->count == 1)
        return 0;
    unsigned chosen = chooser.pick(kind, place, options);
    CHECK(chosen < options->count);
    if (!chosen && choice_is_of_memory(kind))
        return 0;
    struct choice choice = {.place = place, .value = options->values[chosen], .kind = kind};
    trace_write(TRACE_CHOICE, &choice, sizeof choice);
    if (UNLIKELY(this_run.logs_choices))
        choice_log_value(&choice, options->count);
    return chosen;
}

// Whether a replay must choose here too, and needs to know no more than who goes next.
static bool may_stand(const struct task *self, struct handover choice, enum offer offer) {
    const struct wait *wait = choice.next->wait;
    bool gives_way =
        self->state == TASK_BLOCKED || (self->state == TASK_READY && offer == OFFER_YIELD);
    bool is_clock_known = !virtual_clock.has_jumped ||
                          (wait && wait->timed_out && wait->deadline_ns == virtual_clock.now_ns);
    return gives_way && is_clock_known && !choice.is_spurious && !task_waits_outside(self) &&
           !task_waits_outside(choice.next);
}

static void record(const struct task *self, struct handover choice, enum offer offer) {
    const struct wait *wait = choice.next->wait;
    bool was_free = self->state == TASK_HELD || (self->state == TASK_READY && offer < OFFER_YIELD);
    struct decision decision = {
        .thread = self->key,
        .point = self->intent.point->key,
        .next = choice.next->key,
        .clock_ns = virtual_clock.has_jumped ? virtual_clock.now_ns : 0,
        .visit = self->visit,
        .ordinal = self->ordinal,
        .flags = (uint16_t)((was_free && choice.next != self ? DECISION_FORCED : 0) |
                            (choice.is_spurious ? DECISION_SPURIOUS : 0) |
                            (wait && wait->timed_out ? DECISION_TIMED_OUT : 0)),
    };
    if (++choices.handovers > STANDING_AFTER_DECISIONS && may_stand(self, choice, offer))
        decision.flags |= DECISION_STANDS;
    bool is_covered =
        (decision.flags & DECISION_STANDS) && standing_note(&choices.standing, self, &decision);
    virtual_clock.has_jumped = false;
    if (UNLIKELY(this_run.logs_choices))
        choice_log_handover(self, choice.next, &decision);
    if (is_covered)
        return;
    trace_write(TRACE_DECISION, &decision, sizeof decision);
    event_handed_over(self, choice.next, decision.flags);
}

// While it is choosing, the thread counts as parked, because a wake-up may be meant for it.
struct task *choose_next(struct task *self, enum offer offer) {
    enum task_state state = self->state;
    uint16_t ordinal = self->ordinal;
    self->last_ran_step = scheduler.steps;
    queue_park(self);
    struct handover choice;
    do {
        outside_meet_peers(0);
        choice = chooser.next(self, offer);
    } while (UNLIKELY(choice.next->is_proxy) && !event_may_pass_turn(choice.next));
    CHECK(choice.next->state == TASK_READY);
    queue_unpark(self);

    bool needs_no_record = choice.next == self && !virtual_clock.has_jumped &&
                           offer < OFFER_YIELD && state != TASK_BLOCKED;
    if (!needs_no_record && self->ordinal == ordinal) {
        enum task_state now = self->state;
        self->state = state; // What the thread offered, whatever has woken it since.
        record(self, choice, offer);
        self->state = now;
    }
    self->ordinal++;
    polling_clear(choice.next);
    return choice.next;
}

static OUT_OF_LINE void record_first(struct task *self, struct task *next) {
    CHECK(next->state == TASK_READY);
    self->ordinal = 0;
    record(self, (struct handover){.next = next}, OFFER_TURN);
    self->ordinal = 1;
}

struct task *choose_next_plainly(struct task *self) {
    self->last_ran_step = scheduler.steps;
    if (queue.ready.count < chooser.least_ready)
        return self;
    struct task *next = chooser.next_plainly(self);
    if (UNLIKELY(next != self))
        record_first(self, next);
    return next;
}
