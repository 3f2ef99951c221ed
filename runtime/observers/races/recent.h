// runtime/observers/races/recent.h: the runtime's side of __conzz_thread.recent
// (common/format/abi.h).
//
// Invariant: it matches only accesses that the thread has made in its present segment, since it
// last took the turn, or freed or was given memory. Repeating one of those tells the checks
// nothing.
#pragma once

#include "common/format/abi.h"
#include "runtime/base/compiler.h"

enum {
    RECENT_SLOTS = 4096,
    RECENT_NARROW_MISSES = 2048, // A small test uses one slot, and so touches one page.
};

// Shared by all threads: their epochs differ.
extern uint64_t recent_slots[RECENT_SLOTS];

extern struct recent {
    uint64_t last_epoch, base_epoch;
    unsigned narrow_misses;
} recent;

// The caller is in no segment, and so nothing matches.
static inline void recent_suspend(void) {
    __conzz_thread.epoch = recent.last_epoch += 0x9e3779b97f4a7c15ULL;
}

// The caller is in `segment`, perhaps not for the first time.
static inline void recent_resume(uint32_t segment) {
    __conzz_thread.epoch = recent.base_epoch + segment * 0xd6e8feb86659fd93ULL;
}

// Empties the caller's table.
static inline void recent_forget(void) {
    recent_suspend();
    recent.base_epoch = recent.last_epoch;
}

// Needs no turn.
static inline void recent_note_miss(void) {
    if (UNLIKELY(!__conzz_thread.recent_mask) && ++recent.narrow_misses > RECENT_NARROW_MISSES)
        __conzz_thread.recent_mask = (RECENT_SLOTS - 1) * sizeof *recent_slots;
}
