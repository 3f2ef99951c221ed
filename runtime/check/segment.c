#include "runtime/check/segment.h"

#include <string.h>

#include "runtime/base/arena.h"
#include "runtime/base/mix.h"
#include "runtime/process.h"

enum {
    // From this many segments on a run is long. Locks that were taken at different places then
    // count as one kin, which keeps fewer candidates for one word but saves most words from
    // spilling.
    LONG_RUN_SEGMENTS = 4096,
    SEGMENTS_BEFORE_REUSE = 32, // Of one thread, with nothing but locks between them.
};

struct segment *segments;
uint32_t *segment_kins;

static uint32_t segment_count = SEGMENT_FIRST;
static unsigned segment_capacity, kin_capacity;
static struct table locksets;

// The segments from this one on are the running thread's, and only its locks divide them.
static uint32_t first_reusable;
static uint32_t last_unlocked_segment;

static struct lockset *intern_lockset(const struct thread *self) {
    if (!self->lock_count)
        return NULL;
    uint64_t key = 0;
    for (const struct held_lock *held = self->locks; held < self->locks + self->lock_count; held++)
        key = mix(mix(key, (uintptr_t)held->lock), (uint64_t)held->position << 1 | held->is_shared);
    struct table_slot *slot = table_slot(&locksets, key);
    if (!slot->pointer) {
        size_t size = self->lock_count * sizeof *self->locks;
        struct lockset *lockset = arena_allocate(sizeof *lockset + size);
        lockset->count = self->lock_count;
        memcpy(lockset->locks, self->locks, size);
        for (unsigned i = 0; i < lockset->count; i++)
            lockset->has_exclusive |= !lockset->locks[i].is_shared;
        slot->pointer = lockset;
    }
    return slot->pointer;
}

static uint32_t kin_of(const struct thread *self, const struct segment *segment) {
    uint64_t kin = mix(self->number, segment->is_atomic);
    if (segment_count < LONG_RUN_SEGMENTS)
        kin = mix(kin, (uintptr_t)segment->lockset);
    for (const struct held_lock *held = self->locks; held < self->locks + self->lock_count; held++)
        kin = mix(kin, (uintptr_t)held->lock << 1 | held->is_shared);
    return (uint32_t)(kin >> 32);
}

void segment_close(struct thread *thread) {
    segment_leave(thread);
    first_reusable = segment_count;
}

void segment_begin_quantum(struct thread *self) {
    if (self->history.segment != SEGMENT_NONE &&
        segments[self->history.segment].clock !=
            clock_time(&self->history.clock.happened, self->number))
        segment_leave(self);
    first_reusable = segment_count;
}

static bool may_reuse(uint32_t number) {
    return number >= first_reusable && segment_count >= LONG_RUN_SEGMENTS &&
           segment_count - first_reusable >= SEGMENTS_BEFORE_REUSE && !plan_has(PLAN_TRACK_CALLS);
}

uint32_t segment_open(struct thread *self, bool is_atomic) {
    struct lockset *lockset = intern_lockset(self);
    uint32_t *last = lockset ? &lockset->last_segment : &last_unlocked_segment;
    if (!is_atomic && may_reuse(*last)) {
        recent_resume(*last);
        return self->history.segment = *last;
    }
    if (segment_count == SEGMENT_LIMIT)
        return SEGMENT_NONE;
    uint32_t number = segment_count++;
    segments = arena_grow(segments, sizeof *segments, &segment_capacity, segment_count);
    segment_kins = arena_grow(segment_kins, sizeof *segment_kins, &kin_capacity, segment_count);
    segments[number] =
        (struct segment){.lockset = lockset,
                         .thread = self->number,
                         .clock = clock_time(&self->history.clock.happened, self->number),
                         .step = self->steps,
                         .is_atomic = is_atomic};
    segment_kins[number] = kin_of(self, &segments[number]);
    if (is_atomic)
        return self->history.atomic_segment = number;
    return self->history.segment = *last = number;
}

void segments_restart(void) {
    segment_count = SEGMENT_FIRST;
    last_unlocked_segment = SEGMENT_NONE;
    recent_forget();
    table_clear(&locksets); // They name segments.
    for (unsigned i = 0; i < threads_live.count; i++)
        segment_close(threads_live.items[i]);
}

bool locksets_exclude(const struct lockset *one, const struct lockset *other) {
    if (!one || !other)
        return false;
    if (one == other)
        return one->has_exclusive;
    for (const struct held_lock *mine = one->locks; mine < one->locks + one->count; mine++)
        for (const struct held_lock *theirs = other->locks; theirs < other->locks + other->count;
             theirs++)
            if (mine->lock == theirs->lock && !(mine->is_shared && theirs->is_shared))
                return true;
    return false;
}
