// fuzzer/search/scenarios/predictions.h: pairs of calls that should conflict, although they may
// never have run together. This is PLA's analysis (Ryan et al., IEEE S&P 2023).
//
// An access is *stable* if most samples of its scenario repeat it. Two stable accesses to one
// place, one of them a write, predict a race if they hold no common lock. PLA stops there. Here the
// pairs under a lock, or of atomics, come next: to run one call just before the other's step is
// what breaks an operation that should be atomic and is not.
#pragma once

#include "fuzzer/search/knowledge/knowledge.h"
#include "fuzzer/search/scenarios/scenarios.h"

enum { PLA_SAMPLES = 4, PLA_STABLE_SAMPLES = 2 }; // The paper's, whose threshold is one half.

struct predictions;

struct predictions *predictions_new(void);
void predictions_free(struct predictions *predictions);

// Takes a PLAN_LIST_SHARED run with a history. `sample` counts those of its scenario, from 0.
void predictions_sample(struct predictions *predictions, const struct run *run, unsigned sample);

// How many have had no try.
unsigned predictions_untried(const struct predictions *predictions);

// Fills `plan`, and returns a scenario that runs just the two calls together, after what led up to
// them. NULL if nothing is predicted.
GBytes *predictions_next(struct predictions *predictions, struct knowledge *knowledge,
                         struct plan *plan);
