// fuzzer/worker/worker.h: the process that makes a campaign's runs, on one core.
#pragma once

#include "fuzzer/campaign/campaign.h"

// Searches worker number `index`'s share of the tests until it is told to stop or the budget ends.
// It is entered with all signals blocked, and says all it has to say on `to_supervisor`.
void worker_run(const struct campaign *campaign, unsigned index, int to_supervisor);
