// pass/plugin/helper.h: the traits by which a short function only acts for its caller.
#pragma once

#include "pass/plugin/outline.h"

// What the function does on the paths that return.
struct helper {
    LLVMValueRef function;
    struct outline outline;
    GHashTable *origins, *effects;
    GPtrArray *operations; // Calls that do work, and accesses to anything but locals and tallies.
    unsigned call_effects;
    bool has_logic;  // It branches on the program's state.
    bool has_stores; // Plain ones, of anything but its parameters.
};

// False if the function is too long to be a helper. `effects` is the cache of effects.h.
bool helper_study(struct helper *helper, LLVMValueRef function, GHashTable *effects);
void helper_clear(struct helper *helper);

// Of enum abi_trait.
unsigned helper_traits(struct helper *helper, LLVMValueRef instruction);

bool helper_gives_up(const struct helper *helper);
