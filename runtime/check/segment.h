// runtime/check/segment.h: a stretch of one thread's run, with one clock value and one lockset.
//
// A shadow cell names a segment instead of holding all of that, and an access that its segment has
// already made needs no further look.
#pragma once

#include "runtime/thread.h"

enum {
    SEGMENT_NONE = 0,  // An empty cell's.
    SEGMENT_FREED = 1, // A freed block's.
    SEGMENT_FIRST = 2,
    SEGMENT_LIMIT = (1 << 22) - 1, // No segment has this number, so it matches no cell.
};

// Interned: equal locksets have one address. NULL is the empty one.
struct lockset {
    unsigned count;
    bool has_exclusive;
    struct held_lock locks[];
};

struct segment {
    const struct lockset *lockset;
    uint32_t thread, clock;
    uint32_t step; // Of its thread, when it began.
    bool is_atomic;
};

extern struct segment *segments;

// __conzz_thread.segment is the running thread's for plain accesses, or else SEGMENT_LIMIT.

// The thread's next access begins a new segment.
static inline void segment_close(struct thread *thread) {
    thread->history.segment = thread->history.atomic_segment = SEGMENT_NONE;
    if (thread == thread_self)
        __conzz_thread.segment = SEGMENT_LIMIT;
}

// Returns SEGMENT_NONE when the numbers have run out; see segments_restart().
uint32_t segment_open(struct thread *self, bool is_atomic);

// Forgets every segment. The caller clears the cells that name them.
void segments_restart(void);

// Whether a lock keeps holders of the two sets apart.
bool locksets_exclude(const struct lockset *one, const struct lockset *other);
