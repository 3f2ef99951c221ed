#include "runtime/observers/races/segment.h"

#include "runtime/base/mix.h"
#include "runtime/core/scheduler.h"
#include "runtime/log/check.h"
#include "runtime/memory/arena.h"

enum {
    // From this many segments on a run is long. Locks that were taken at different places then
    // count as one kin, which keeps fewer candidates for one word but saves most words from
    // spilling.
    LONG_RUN_SEGMENTS = 4096,
    SEGMENTS_BEFORE_REUSE = 32, // Of one thread, with nothing but locks between them.
    LEAST_ROOM = 1 << 16,       // Between collections.
};

struct segments segments = {.count = SEGMENT_FIRST};

static struct {
    uint32_t collect_at;
    bool is_long_run;
    unsigned segment_capacity, kin_capacity;
    // The segments from this one on are the running thread's, and only its locks divide them.
    uint32_t first_reusable;
    uint32_t last_unlocked_segment;
} numbering = {.collect_at = LEAST_ROOM};

static uint32_t kin_of(const struct segment *segment) {
    uint64_t kin = mix(segment->task, segment->is_atomic);
    if (segment->lockset)
        kin = mix(kin, numbering.is_long_run ? segment->lockset->kin : (uintptr_t)segment->lockset);
    return (uint32_t)(kin >> 32);
}

void segment_close(struct task *task) {
    segment_leave(task);
    numbering.first_reusable = segments.count;
}

void segment_begin_quantum(struct task *self) {
    if (task_history(self)->segment != SEGMENT_NONE &&
        segments.items[task_history(self)->segment].clock !=
            vector_clock_own_time(&task_history(self)->clock, self->lane))
        segment_leave(self);
    numbering.first_reusable = segments.count;
}

static bool may_reuse(uint32_t number, const struct lockset *lockset) {
    return numbering.is_long_run && number >= numbering.first_reusable && number < segments.count &&
           segments.count - numbering.first_reusable >= SEGMENTS_BEFORE_REUSE &&
           segments.items[number].lockset == lockset && !segments.items[number].is_atomic &&
           !plan_has(PLAN_TRACK_CALLS);
}

uint32_t segment_open(struct task *self, bool is_atomic) {
    struct lockset *lockset = lockset_of(self);
    uint32_t *last = lockset ? &lockset->last_segment : &numbering.last_unlocked_segment;
    if (!is_atomic && may_reuse(*last, lockset)) {
        recent_resume(*last);
        return task_history(self)->segment = *last;
    }
    if (segments.count == numbering.collect_at)
        return SEGMENT_NONE;
    CHECK(segments.count < SEGMENT_LIMIT);
    uint32_t number = segments.count++;
    numbering.is_long_run |= segments.count >= LONG_RUN_SEGMENTS;
    segments.items = arena_grow(segments.items, sizeof *segments.items, &numbering.segment_capacity,
                                segments.count);
    segments.kins =
        arena_grow(segments.kins, sizeof *segments.kins, &numbering.kin_capacity, segments.count);
    segments.items[number] =
        (struct segment){.lockset = lockset,
                         .task = self->lane,
                         .clock = vector_clock_own_time(&task_history(self)->clock, self->lane),
                         .step = self->steps,
                         .run_step = scheduler.steps & INT32_MAX,
                         .is_atomic = is_atomic};
    segments.kins[number] = kin_of(&segments.items[number]);
    if (is_atomic)
        return task_history(self)->atomic_segment = number;
    return task_history(self)->segment = *last = number;
}

void segments_compact(uint32_t *numbers, size_t room) {
    uint32_t count = SEGMENT_FIRST;
    numbers[SEGMENT_NONE] = SEGMENT_NONE;
    numbers[SEGMENT_FREED] = SEGMENT_FREED;
    for (uint32_t old = SEGMENT_FIRST; old < segments.count; old++) {
        if (!numbers[old])
            continue;
        segments.items[count] = segments.items[old];
        segments.kins[count] = segments.kins[old];
        numbers[old] = count++;
    }
    segments.count = count;
    room = (room > count ? room : count) + LEAST_ROOM;
    numbering.collect_at = room < SEGMENT_LIMIT - count ? count + (uint32_t)room : SEGMENT_LIMIT;
    recent_forget();
    for (unsigned i = 0; i < tasks.live.count; i++)
        segment_close(tasks.live.items[i]);
}
