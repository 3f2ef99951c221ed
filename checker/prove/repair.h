// checker/prove/repair.h: the least change of memory orders that keeps some witnesses from their
// bug.
#pragma once

#include "checker/prove/hunt.h"

struct operations;

// Those of the proof's run that could ask for more order. NULL if the runner has no run to spare.
struct operations *operations_list(struct hunt *hunt);
void operations_free(struct operations *operations);

// Of struct repair; NULL if none will do. No repair in it can go, or be weaker.
GArray *repair_find(struct hunt *hunt, const struct operations *operations,
                    const GPtrArray *witnesses);

// Such as "make the store at queue.c:12 release".
char *repair_describe(const struct operations *operations, const GArray *repairs);
