// common/execution/call_judge.h: writes into a harness's run what sequential runs say of it.
#pragma once

#include "common/execution/channel_io.h"
#include "common/execution/specification.h"

// Adds a `non-linearizable` bug to the trace. Or takes out a standstill whose calls would block
// sequentially too, and makes the run a cut one. `copy` holds `run`, and the specification's runs
// must leave it alone.
void call_judge(struct specification *specification, const struct run_request *request,
                struct run *run, struct channel_copy *copy);
