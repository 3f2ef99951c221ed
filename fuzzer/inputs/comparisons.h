// fuzzer/inputs/comparisons.h: puts into an input what the program compared it with.
//
// Each input that reaches new code is run once more to list its comparisons. Where one side stands
// in the input, the other is tried in its place: the input-to-state stage of REDQUEEN (Aschermann
// et al., NDSS 2019), without its colouring. AFL++'s own needs a second build, in a layout that
// changes between its releases.
#pragma once

#include "common/execution/executor.h"

struct comparisons;

struct comparisons *comparisons_new(void);
void comparisons_free(struct comparisons *comparisons);

void comparisons_add_input(struct comparisons *comparisons, GBytes *input);

// The next input to run, with its comparisons listed; NULL while there is none.
GBytes *comparisons_next(struct comparisons *comparisons);

// Takes that run, if it is made.
void comparisons_observe(struct comparisons *comparisons, const struct run *run);
