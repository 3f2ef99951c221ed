// runtime/observers/races/crossings.h: candidates for races between processes, in shared memory.
//
// Each process has its own shadow memory, so the last accesses to shared words are also kept in the
// roster. That is a cache, and knows little of what orders what. It only suggests: the proof is
// that both threads stand at their accesses (watch.h).
#pragma once

#include "runtime/core/outside.h"
#include "runtime/observers/bugs/access.h"
#include "runtime/observers/races/segment.h"
#include "runtime/processes/shared_memory.h"

static inline bool crossings_are_possible(void) { return outside.has_peers && shared_memory.count; }

void crossings_check(const struct access *access, const struct segment *segment);

// What came before the process began is ordered, and so is what a child did that it has reaped.
void crossings_begin(void);
void crossings_note_reaping(void);
