// fuzzer/search/faults.h: which calls to fail. Each call, in each calling context, fails once on
// its own; after that they fail in random combinations.
#pragma once

#include "common/format/rng.h"
#include "fuzzer/search/knowledge/observation.h"

struct faults;

struct faults *faults_new(void);
void faults_free(struct faults *faults);

void faults_observe(struct faults *faults, const struct observation *observation);

// Adds faults to some of the plans that it is given.
void faults_decorate(struct faults *faults, struct rng *rng, struct plan *plan);

// How many calls have yet to fail on their own.
unsigned faults_untried(const struct faults *faults);
