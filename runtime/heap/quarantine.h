// runtime/heap/quarantine.h: the freed chunks that may not be used again yet, oldest first.
//
// A use after free is seen only until its block is used again. The usual quarantine fits in the
// processor's cache; that of a PLAN_LONG_QUARANTINE run is far longer, and says when it is too
// short.
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct chunk;

void quarantine_add(struct chunk *chunk, unsigned size_class, size_t size);

// Whether the oldest has to leave.
bool quarantine_is_over_full(void);

// The class comes from here, because the chunk's header has left the cache by now, and an overflow
// may have damaged it.
struct chunk *quarantine_oldest(unsigned *size_class);

// Removes the oldest, which was added with this `size`.
void quarantine_remove(size_t size);
