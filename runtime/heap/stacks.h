// runtime/heap/stacks.h: thread stacks.
//
// libc reuses a stack once the kernel has let go of it, which depends on real time. Ours are handed
// out in an order that depends on the schedule alone. Callers hold the turn.
#pragma once

#include <stddef.h>
#include <stdint.h>

void stacks_init(void);

// The lowest address of a stack with a guard page below it, or 0. `size` is whole pages.
uintptr_t stack_take(size_t size);

// Its thread has left the kernel.
void stack_return(uintptr_t base, size_t size);
