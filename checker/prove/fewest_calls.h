// checker/prove/fewest_calls.h: the smallest scenario that shows a harness's bug.
#pragma once

#include "checker/prove/proof.h"

// Gives the proof a witness and a description with fewer calls, or fewer concurrent ones, if it
// finds one. Returns whether it has.
bool fewest_calls_seek(struct runner *runner, struct proof *proof, uint64_t max_stall_ns);
