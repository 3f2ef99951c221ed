// pass/plugin/sharing.h: which memory another thread could race on.
#pragma once

#include "pass/plugin/ir.h"

// Writable, and not the bookkeeping of the compiler or of a coverage tool.
bool sharing_is_program_variable(LLVMValueRef global);

// The set of the locals of `function` whose addresses do not escape. Ask before adding hooks, which
// make addresses escape. The caller unrefs the result.
GHashTable *sharing_find_private_locals(LLVMValueRef function);

bool sharing_is_possible(GHashTable *private_locals, LLVMValueRef pointer);
