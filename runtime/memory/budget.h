// runtime/memory/budget.h: keeps a process within the limits on its memory and its address space.
//
// Neither limit of ours may show in the program as a failed allocation, which would be taken for
// its bug. The run ends instead. Callers hold the turn.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Notes that up to `size` more bytes are about to be touched. Every so often it looks at what has
// been, and ends the run if that is over the limit. The executor looks too, but only by the clock.
void budget_expect(size_t size);

// The lower of `ulimit -v` and `ulimit -d`; UINT64_MAX if there is neither.
uint64_t budget_address_limit(void);

// Whether the program would be refused `size` more bytes without conzz too.
bool budget_is_refused_natively(size_t size);

// Ends the run, because conzz has left no room for something.
_Noreturn void budget_stop_for_room(void);
