// common/format/stand_ins.h: addresses that stand for shared things that are not the program's
// memory, so that the race checks cover those too. Nothing is mapped there.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum hidden_state {
#define HIDDEN_STATE(id, ...) STATE_OF_##id,
#include "common/format/hidden_states.def"
#undef HIDDEN_STATE
    HIDDEN_STATE_COUNT,
};

enum {
    STAND_IN_BYTES = 8, // A word of shadow memory each.
    STAND_IN_STATES = 0xf000,
    STAND_IN_DESCRIPTORS = 0x10000,
    STAND_IN_END = 0x200000, // The lowest address at which a linker puts a program.
};

static inline uintptr_t stand_in_for_state(enum hidden_state state) {
    return STAND_IN_STATES + (uintptr_t)state * STAND_IN_BYTES;
}

// Only a handler can conflict with a thread over these.
static inline bool is_stand_in_for_lock(uintptr_t address) {
    return address - stand_in_for_state(STATE_OF_TIME_ZONE) <=
           (STATE_OF_SYSLOG - STATE_OF_TIME_ZONE) * STAND_IN_BYTES;
}

// 0 for a number that has none.
static inline uintptr_t stand_in_for_descriptor(int fd) {
    uintptr_t address = STAND_IN_DESCRIPTORS + (uintptr_t)(unsigned)fd * STAND_IN_BYTES;
    return address < STAND_IN_END ? address : 0;
}

static inline bool is_stand_in(uintptr_t address) {
    return address >= STAND_IN_STATES && address < STAND_IN_END;
}
