// checker/prove/impact.h: does a race matter? Runs both orders of it and says what differs.
#pragma once

#include "checker/prove/lab.h"

// Sets the impact of a race's finding, unless the lab can spare no runs for it.
void impact_measure(struct lab *lab, const struct witness *witness, struct finding *finding);
