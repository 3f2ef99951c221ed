// checker/describe/story.h: tells how a run came to its bug, in a few steps.
#pragma once

#include "checker/describe/actors.h"
#include "checker/describe/bugs.h"

// Adds the story to a finding that has its actors. Only a PLAN_DESCRIBE run gives the steps that
// lead up to the bug.
void story_add(const struct namer *namer, const struct bug *bug, struct finding *finding);
