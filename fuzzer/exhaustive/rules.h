// fuzzer/exhaustive/rules.h: which stores the next move of an execution may see, or come after.
#pragma once

#include "fuzzer/exhaustive/graph.h"

// Appends each age that the graph's model allows the atomic `move` to `ages`, as a uint16_t. The
// newest store is always allowed. The graph is as it was afterwards.
void rules_list_ages(struct graph *graph, const struct move *move, GArray *ages);

// On x86 a plain load may pass a plain store of its thread, and most fences are nothing.
enum x86_role { X86_NOTHING, X86_LOAD, X86_STORE, X86_FENCE };
enum x86_role rules_x86_role(const struct move *move);
