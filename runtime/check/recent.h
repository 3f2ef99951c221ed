// runtime/check/recent.h: the runtime's side of __conzz_thread.recent (common/abi.h).
//
// Invariant: it holds only accesses that the thread has made since it last took the turn, ended a
// segment, or freed or was given memory. Repeating one of those can tell the checks nothing.
#pragma once

#include "runtime/thread.h"

enum {
    RECENT_SLOTS = 4096,
    RECENT_NARROW_MISSES = 2048, // A small test uses one slot, and so touches one page.
};

// Shared by all threads: their epochs differ.
extern uint64_t recent_slots[RECENT_SLOTS];
extern uint64_t recent_last_epoch;
extern unsigned recent_narrow_misses;

// Empties the caller's table.
static inline void recent_forget(void) {
    __conzz_thread.epoch = recent_last_epoch += 0x9e3779b97f4a7c15ULL;
}

// Needs no turn.
static inline void recent_note_miss(void) {
    if (UNLIKELY(!__conzz_thread.recent_mask) && ++recent_narrow_misses > RECENT_NARROW_MISSES)
        __conzz_thread.recent_mask = (RECENT_SLOTS - 1) * sizeof *recent_slots;
}
