// checker/describe/calls.h: the calls of a harness's scenario, as a finding lists them.
#pragma once

#include "checker/describe/actors.h"
#include "checker/describe/bugs.h"

// Adds those that had begun when the bug happened. Does nothing for another program.
void calls_add(const struct namer *namer, const struct bug *bug, struct finding *finding);

// The call whose result no order explains, or NULL.
const struct call *calls_find_unexplained(const struct finding *finding);
