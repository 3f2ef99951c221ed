// checker/prove/nearby.h: plans around a witness that no longer fits, aimed at the same bug.
#pragma once

#include "checker/prove/runner.h"

struct nearby;

// Both arguments must outlive the result. `finding` may be NULL.
struct nearby *nearby_new(const struct witness *witness, const struct finding *finding);
void nearby_free(struct nearby *nearby);

void nearby_next(struct nearby *nearby, struct plan *plan);

// Takes any run with the witness's input.
void nearby_observe(struct nearby *nearby, const struct plan *plan, const struct run *run);
