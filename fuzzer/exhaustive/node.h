// fuzzer/exhaustive/node.h: one move on the way to the execution in hand, and what else it could
// be.
#pragma once

#include "common/format/moves.h"

struct option {
    uint64_t value; // That a CUE_TAKE would see.
    uint16_t argument;
    uint8_t kind; // enum cue_kind, or OPTION_USUAL
};

enum { OPTION_USUAL = UINT8_MAX }; // What the runtime does without a cue.

// Whether the move is also to be tried after a later store. Workers that divide a search all know
// of a common wish, and divide what follows too. For one of its own, a worker does all that.
enum wish { WISH_NONE, WISH_OWN, WISH_COMMON };

// The way from the root to a node's options.
struct way {
    uint64_t hash;       // Of its first few departures.
    uint32_t departures; // From the first option of a node.
    bool is_own;         // No other worker comes here.
    bool has_spurious;
};

struct node {
    uint64_t point;
    struct way way;
    struct option current;
    uint32_t first_option, options_left; // In the tree's list.
    uint32_t held_back; // A bit for each thread that was waiting for a change of its object.
    uint16_t move, object, writes; // The last is how often the object had been changed.
    uint8_t thread;
    uint8_t wish; // enum wish
    bool has_waited, only_spins;
    // For the estimate: the options that are finished, and the tree's runs at the first and now.
    uint32_t finished;
    uint64_t first_run, current_run;
};

static inline bool node_waits(const struct node *node) { return node->current.kind == CUE_WAIT; }
