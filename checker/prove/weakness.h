// checker/prove/weakness.h: for a bug that needs weak memory, where it can happen and what cures
// it.
#pragma once

#include "checker/prove/proof.h"

// Sets the finding's `memory`, as far as the runner can spare runs. Does nothing if weak memory
// has no part in the bug.
void weakness_explain(struct runner *runner, struct proof *proof, uint64_t max_stall_ns);
