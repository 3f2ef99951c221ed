// runtime/shortcuts/in_place/kernel.h: the system calls of a run on the fast path.
//
// A call is modelled, or is made for real because it changes nothing. Any other abandons the run.
#pragma once

#include "runtime/arch/fast_path/trap.h"

// Notes the state that the model starts from. Call it before any signal action is replaced.
void kernel_begin(void);

// As trap_serve(), which kernel.c defines for libc, but for a call of our own.
long kernel_serve_runtime(const struct trap_frame *call);

// Whether a thread's stack would have a guard page at `address`.
bool kernel_is_guard(uintptr_t address);
