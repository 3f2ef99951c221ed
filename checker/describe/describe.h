// checker/describe/describe.h: puts one bug of one run into words.
#pragma once

#include "checker/describe/bugs.h"
#include "checker/describe/symbols.h"
#include "checker/finding/finding.h"

// Caches the target's source and symbols.
struct describer;

struct describer *describer_new(void);
void describer_free(struct describer *describer);
struct symbols *describer_symbols(struct describer *describer);
struct complaint_reader *describer_complaints(struct describer *describer);

// `run` is the executor's latest. The result lacks what only the store and the proof know.
struct finding *describe_bug(struct describer *describer, struct executor *executor,
                             const struct run *run, const struct bug *bug);
