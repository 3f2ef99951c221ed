#include "runtime/observers/coverage/operations.h"

#include "runtime/log/limit.h"
#include "runtime/log/trace_writer.h"

enum {
    EVENTS_PER_POINT = 8,       // Then those at powers of two: a loop's later turns tell little.
    MOST_EVENTS = 16384,        // The search reads each. After these, only new places are listed,
    THREADS_PER_LATE_EVENT = 2, // and two threads show that a place is shared.
};

static struct {
    uint32_t count;
    struct table late; // How many were listed, by point.
} listed;

static uint32_t visit_since_anchor(const struct task *self) {
    return self->visit - self->intent.point->visits_before_anchor;
}

void operations_note_anchor(void) { listed.count = 0; }

static OUT_OF_LINE void list_event(const struct task *self) {
    const struct intent *intent = &self->intent;
    struct trace_event event = {.thread = self->key,
                                .site = intent->point->site,
                                .context = intent->point->context,
                                .object = intent->object,
                                .step = self->steps,
                                .visit = visit_since_anchor(self),
                                .operation = intent->operation,
                                .is_alone = task_is_alone()};
    if (self->lock_count)
        event.held = (uintptr_t)self->locks[self->lock_count - 1].lock;
    if (++listed.count == MOST_EVENTS)
        limit_reached(LIMIT_GUIDANCE);
    trace_write(TRACE_EVENT, &event, sizeof event);
}

static OUT_OF_LINE void list_late_event(const struct task *self) {
    if (table_slot(&listed.late, self->intent.point->key | 1)->number++ < THREADS_PER_LATE_EVENT)
        list_event(self);
}

void operations_note(const struct task *self) {
    uint32_t visit = visit_since_anchor(self);
    if (LIKELY(visit >= EVENTS_PER_POINT && (visit & (visit - 1))) ||
        (tasks.all.count < 2 && !tasks.expects_handlers))
        return;
    if (listed.count < MOST_EVENTS)
        list_event(self);
    else if (!visit)
        list_late_event(self);
}
