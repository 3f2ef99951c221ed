// checker/describe/lineage.h: which of today's findings an older finding stands for.
//
// Release 0.1.0 took ids from the innermost lines, so one of its ids may cover several bugs. Its
// stored finding shows the stacks of just one of them.
#pragma once

#include "checker/describe/finding.h"

// Whether `older` has the id that `finding` would have had then.
bool finding_had_id_of(const json_t *finding, const json_t *older);

// Whether `older`, which knows of no helpers, shows the very bug that `finding` is. It goes by what
// the two show, not by their ids.
bool finding_descends_from(const json_t *finding, const json_t *older);
