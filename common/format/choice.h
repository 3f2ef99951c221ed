// common/format/choice.h: one choice of a run, other than a hand-over (struct decision).
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum choice_kind {
#define CHOICE(id, name, rarity) CHOICE_##id,
#include "common/format/choices.def"
#undef CHOICE
    CHOICE_KIND_COUNT,
};

static inline const char *choice_name(enum choice_kind kind) {
    static const char *const names[] = {
#define CHOICE(id, name, rarity) [CHOICE_##id] = (name),
#include "common/format/choices.def"
#undef CHOICE
    };
    return names[kind];
}

static inline bool choice_is_of_memory(enum choice_kind kind) {
    return kind == CHOICE_STORE || kind == CHOICE_PLACE || kind == CHOICE_SPURIOUS;
}

// A replay takes `value` if it is among the options at that place, and otherwise what the plan's
// seed gives. So choices stay valid while a witness's decisions are removed.
struct choice {
    uint64_t place; // Hashes the thread, its point and the visit; or names a choice of the run.
    uint64_t value;
    uint32_t kind; // enum choice_kind
    uint32_t unused;
};
