// runtime/heap/stacks.h: thread stacks.
//
// libc reuses a stack once the kernel has let go of it, which depends on real time. Ours are handed
// out in an order that depends on the schedule alone. Callers hold the turn.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Added to what the program asks for: full bodies have larger frames, and the runtime's own calls
// need room too.
enum { STACK_EXTRA_BYTES = 128 << 10 };

void stacks_init(void);

// The lowest address of a stack with a guard page below it, or 0. `size` is whole pages.
uintptr_t stack_take(size_t size);

// Its thread has left the kernel.
void stack_return(uintptr_t base, size_t size);
