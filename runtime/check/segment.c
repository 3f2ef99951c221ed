#include "runtime/check/segment.h"

#include "runtime/base/arena.h"
#include "runtime/base/mix.h"
#include "runtime/process.h"

enum {
    // From this many segments on a run is long. Locks that were taken at different places then
    // count as one kin, which keeps fewer candidates for one word but saves most words from
    // spilling.
    LONG_RUN_SEGMENTS = 4096,
    SEGMENTS_BEFORE_REUSE = 32, // Of one thread, with nothing but locks between them.
    LEAST_ROOM = 1 << 16,       // Between collections.
};

struct segment *segments;
uint32_t *segment_kins;
uint32_t segment_count = SEGMENT_FIRST;

static uint32_t collect_at = LEAST_ROOM;
static bool is_long_run;
static unsigned segment_capacity, kin_capacity;

// The segments from this one on are the running thread's, and only its locks divide them.
static uint32_t first_reusable;
static uint32_t last_unlocked_segment;

static uint32_t kin_of(const struct segment *segment) {
    uint64_t kin = mix(segment->thread, segment->is_atomic);
    if (segment->lockset)
        kin = mix(kin, is_long_run ? segment->lockset->kin : (uintptr_t)segment->lockset);
    return (uint32_t)(kin >> 32);
}

void segment_close(struct thread *thread) {
    segment_leave(thread);
    first_reusable = segment_count;
}

void segment_begin_quantum(struct thread *self) {
    if (self->history.segment != SEGMENT_NONE &&
        segments[self->history.segment].clock !=
            vector_clock_own_time(&self->history.clock, self->number))
        segment_leave(self);
    first_reusable = segment_count;
}

static bool may_reuse(uint32_t number, const struct lockset *lockset) {
    return is_long_run && number >= first_reusable && number < segment_count &&
           segment_count - first_reusable >= SEGMENTS_BEFORE_REUSE &&
           segments[number].lockset == lockset && !segments[number].is_atomic &&
           !plan_has(PLAN_TRACK_CALLS);
}

uint32_t segment_open(struct thread *self, bool is_atomic) {
    struct lockset *lockset = lockset_of(self);
    uint32_t *last = lockset ? &lockset->last_segment : &last_unlocked_segment;
    if (!is_atomic && may_reuse(*last, lockset)) {
        recent_resume(*last);
        return self->history.segment = *last;
    }
    if (segment_count == collect_at)
        return SEGMENT_NONE;
    uint32_t number = segment_count++;
    is_long_run |= segment_count >= LONG_RUN_SEGMENTS;
    segments = arena_grow(segments, sizeof *segments, &segment_capacity, segment_count);
    segment_kins = arena_grow(segment_kins, sizeof *segment_kins, &kin_capacity, segment_count);
    segments[number] =
        (struct segment){.lockset = lockset,
                         .thread = self->number,
                         .clock = vector_clock_own_time(&self->history.clock, self->number),
                         .step = self->steps,
                         .is_atomic = is_atomic};
    segment_kins[number] = kin_of(&segments[number]);
    if (is_atomic)
        return self->history.atomic_segment = number;
    return self->history.segment = *last = number;
}

void segments_compact(uint32_t *numbers, size_t room) {
    uint32_t count = SEGMENT_FIRST;
    numbers[SEGMENT_NONE] = SEGMENT_NONE;
    numbers[SEGMENT_FREED] = SEGMENT_FREED;
    for (uint32_t old = SEGMENT_FIRST; old < segment_count; old++) {
        if (!numbers[old])
            continue;
        segments[count] = segments[old];
        segment_kins[count] = segment_kins[old];
        numbers[old] = count++;
    }
    segment_count = count;
    room = (room > count ? room : count) + LEAST_ROOM;
    collect_at = room < SEGMENT_LIMIT - count ? count + (uint32_t)room : SEGMENT_LIMIT;
    recent_forget();
    for (unsigned i = 0; i < threads_live.count; i++)
        segment_close(threads_live.items[i]);
}
