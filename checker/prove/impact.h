// checker/prove/impact.h: does a race matter? Runs both orders of it and says what differs.
#pragma once

#include "checker/prove/runner.h"

// Sets the impact of a race's finding, unless the runner can spare no runs for it.
void impact_measure(struct runner *runner, const struct witness *witness, struct finding *finding);
