// runtime/check/shadow.h: the recent accesses to each word of memory, in PLAN_CHECK runs.
#pragma once

#include "runtime/thread.h"

// Forgets all accesses to memory that has a new owner: a fresh block, mapping or stack.
// Does nothing outside PLAN_CHECK runs.
void shadow_reset(uintptr_t address, size_t size);
