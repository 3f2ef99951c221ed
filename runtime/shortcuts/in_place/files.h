// runtime/shortcuts/in_place/files.h: the descriptors of a run on the fast path.
//
// It may read its input and regular files, and write to stdout and stderr, which go to the channel.
#pragma once

#include "runtime/arch/fast_path/trap.h"

void files_begin(void);

// Abandons the run unless the call is one of those.
long files_serve(const struct trap_frame *call);

// Closes what the run has left open. Call it before the snapshot is restored.
void files_end_run(void);
