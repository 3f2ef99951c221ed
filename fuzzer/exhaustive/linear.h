// fuzzer/exhaustive/linear.h: a script that makes an execution in an order that explains it.
//
// The search makes each execution in whatever order it reaches it, and has loads see old stores
// even where the threads could simply have run in another order. A witness needs that other order.
#pragma once

#include "fuzzer/exhaustive/graph.h"

// Appends struct cue.
void linear_script(const struct graph *graph, GArray *cues);
