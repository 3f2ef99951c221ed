// runtime/memory/arena.h: the runtime's own memory, apart from the program's heap.
//
// Callers hold the turn. A run is short, so memory is reused only through arena_recycle().
#pragma once

#include <stddef.h>

// Reserves the arena. Called once, before the fork server starts.
void arena_init(void);

// Zeroed address space that costs nothing until it is touched. Ends the run if there is none.
void *arena_reserve(size_t size);

// Zeroed, aligned to 16, and never taken back.
void *arena_keep(size_t size);

// Likewise, but arena_recycle() may take it back.
void *arena_allocate(size_t size);

// Takes back a block of the size that it was allocated with.
void arena_recycle(void *block, size_t size);

// Returns `items` with room for `needed` of them; the added room is zeroed.
void *arena_grow(void *items, size_t item_size, unsigned *capacity, unsigned needed);
