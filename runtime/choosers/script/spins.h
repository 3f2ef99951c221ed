// runtime/choosers/script/spins.h: tells when a thread's last moves were a turn of a loop that only
// waits. An exhaustive search leaves such turns out, or it would never end.
//
// The pass knows the simple loops. For the others, a thread's first back edges after each move
// are *probed*: a turn is void if it has changed no memory, and ends with the same registers and
// stack as the last. All these are for a run that lists its moves.
#pragma once

#include "runtime/choosers/script/moves.h"

// The thread has made a move. An atomic one that stores names the `place` at which it does.
void spins_note_move(struct task *self, struct move *move, const void *place, size_t size);

// The thread changes something, or at least the byte at `address`.
void spins_note_effect(const struct task *self);
void spins_note_write(const struct task *self, uintptr_t address);

// At the back edge of a loop that the pass knows to change nothing.
void spins_note_spin(const struct task *self);

// At any other, with the fuel spent. `state` is where the thread's registers lie, below its frames.
// Returns true if that was only a probe.
bool spins_probe(struct task *self, uint32_t position, const uint64_t *state);

// Must come before another thread runs.
void spins_settle(void);

// The thread is about to make a move. Returns the first of its void ones, from 1; or 0.
uint16_t spins_first_void(const struct task *self);

// Moves have been retracted.
void spins_rewind(const struct task *self);
