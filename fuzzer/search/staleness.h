// fuzzer/search/staleness.h: which runs let loads see older stores, and how often.
#pragma once

#include "fuzzer/search/knowledge/knowledge.h"

// `seen` is all the enum hold_event that runs have had. Where none has had an atomic operation that
// weak memory could affect, this changes no plan and draws no random number.
void staleness_decorate(struct knowledge *knowledge, uint32_t seen, struct plan *plan);
