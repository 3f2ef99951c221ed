#include "runtime/check/segment.h"

#include <string.h>

#include "runtime/base/arena.h"
#include "runtime/base/mix.h"

struct segment *segments;

static uint32_t segment_count = SEGMENT_FIRST;
static unsigned segment_capacity;
static struct table locksets;

static const struct lockset *intern_lockset(const struct thread *self) {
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

uint32_t segment_open(struct thread *self, bool is_atomic) {
    uint32_t *number = is_atomic ? &self->history.atomic_segment : &self->history.segment;
    if (*number == SEGMENT_NONE) {
        if (segment_count == SEGMENT_LIMIT)
            return SEGMENT_NONE;
        segments = arena_grow(segments, sizeof *segments, &segment_capacity, segment_count + 1);
        *number = segment_count++;
        segments[*number] =
            (struct segment){.lockset = intern_lockset(self),
                             .thread = self->number,
                             .clock = vector_clock_get(&self->history.clock, self->number).happened,
                             .step = self->steps,
                             .is_atomic = is_atomic};
    }
    if (!is_atomic)
        __conzz_thread.segment = *number;
    return *number;
}

void segments_restart(void) {
    segment_count = SEGMENT_FIRST;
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
