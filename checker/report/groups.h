// checker/report/groups.h: makes twelve races on one clock read as one problem.
#pragma once

#include "checker/describe/finding.h"

// Joins findings that share a variable, a block's allocation site or a source line. Sorts
// `findings` so that each group stands together, the most harmful first, and appends one
// {"title", "findings": [ID...]} for each group to `groups`.
void groups_arrange(json_t *findings, json_t *groups);
