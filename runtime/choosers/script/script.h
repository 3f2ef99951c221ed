// runtime/choosers/script/script.h: the chooser of POLICY_SCRIPT (common/format/moves.h).
#pragma once

#include "runtime/choosers/script/moves.h"

// At the end of the set-up. The chooser in force takes over when the script cannot go on.
void script_begin(const struct plan *plan);

// For a run that lists its moves: the thread makes an atomic operation or a fence. `move` needs no
// object or thread. `place` is where the operation works, which need not be `address`.
void script_note_atomic(struct task *self, struct move move, uintptr_t address, const void *place,
                        size_t size);

// As the process ends.
void script_finish(void);
