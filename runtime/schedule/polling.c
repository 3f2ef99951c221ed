#include "runtime/schedule/polling.h"

#include "runtime/base/mix.h"
#include "runtime/schedule/progress.h"
#include "runtime/schedule/queue.h"
#include "runtime/schedule/scheduler.h"

enum {
    // Most runs give way at once. The rest let a bounded spin run out, and reach its slow path.
    SHORT_PATIENCE = 2,
    LONG_PATIENCE = 256,
    // A loop that tests a stop flag looks like polling, so it gives way ever more rarely.
    LONGEST_STRIDE = 1024,
    TIRESOME_REPEATS = 64,
    HOPELESS_SPINS = 2048,
};

unsigned polling_count;
uint32_t polling_streak;

static uint32_t patience;
static uint64_t changes;
static uint64_t last_departure_step;

void polling_begin(uint64_t seed) {
    patience = mix(seed, 1) % 8 ? SHORT_PATIENCE : LONG_PATIENCE;
    polling_count = polling_streak = 0;
}

static uint32_t count_repeat(struct point *point, uint64_t seen) {
    point->repeats = point->polled == seen ? point->repeats + 1 : 0;
    point->polled = seen;
    return point->repeats;
}

static bool is_stride(uint32_t repeats) {
    return (repeats & (repeats - 1)) == 0 || repeats % LONGEST_STRIDE == 0;
}

bool polling_observe(struct thread *self, struct point *point, uint64_t seen) {
    if (UNLIKELY(progress_is_watched))
        progress_note(point->key, seen);
    uint32_t repeats = count_repeat(point, mix(seen, self->polling.write_epoch));
    self->polling.is_tiresome = repeats >= TIRESOME_REPEATS;
    return repeats >= patience && is_stride(repeats);
}

bool polling_observe_quantum(struct thread *self, struct point *point) {
    uint32_t repeats = count_repeat(point, mix(0, self->polling.write_epoch));
    self->polling.is_tiresome = true;
    self->polling.pure_spins = 0;
    return repeats > 0 && is_stride(repeats);
}

bool polling_observe_yield(struct thread *self, struct point *point) {
    self->polling.is_tiresome = false;
    return count_repeat(point, mix(changes, self->number)) >= patience;
}

bool polling_observe_spin(struct thread *self, struct point *point) {
    // Any loop around this one burns fuel, so equal fuel means that the thread never left.
    bool has_stayed = count_repeat(point, mix((uint32_t)__conzz_thread.fuel, 0)) > 0;
    self->polling.pure_spins = has_stayed ? self->polling.pure_spins + 1 : 0;
    self->polling.spin_fuel = __conzz_thread.fuel;
    self->polling.is_tiresome = false;
    return has_stayed;
}

void polling_mark(struct thread *thread) {
    polling_count += !thread->polling.is_polling;
    thread->polling.is_polling = true;
}

static void note_change(void) {
    changes++;
    polling_streak = 0;
    for (unsigned i = 0; polling_count && i < queue_ready.count; i++)
        if (!queue_ready.items[i]->polling.is_tiresome)
            polling_clear(queue_ready.items[i]);
}

void polling_note_operation(struct thread *self) {
    const struct point *point = self->intent.point;
    switch (self->intent.operation) {
    case OP_NONE:
    case OP_READ:
        return;
    case OP_WRITE:
        if (self->polling.last_write != point->position) {
            self->polling.last_write = point->position;
            self->polling.write_epoch++;
        }
        if (!point->repeats)
            note_change();
        break;
    case OP_SIGNAL:
    case OP_CREATE:
    case OP_EXIT:
        note_change();
        break;
    default:
        break;
    }
    self->polling.pure_spins = 0;
}

void polling_note_departure(struct thread *thread) {
    polling_clear(thread);
    last_departure_step = scheduler_steps;
}

bool polling_is_hopeless(void) {
    // A thread may have set a flag just before it blocked, and the spinners must get to see that.
    if (scheduler_steps - last_departure_step < (uint64_t)HOPELESS_SPINS * queue_ready.count)
        return false;
    for (unsigned i = 0; i < queue_ready.count; i++) {
        const struct thread *thread = queue_ready.items[i];
        if (thread->polling.pure_spins < HOPELESS_SPINS || thread->errands ||
            thread->polling.spin_fuel != thread->hooks->fuel)
            return false;
    }
    return true;
}
