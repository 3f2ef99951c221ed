// common/execution/linearize.h: looks for a sequential order that explains what a run's calls did.
//
// An order must keep each call after those that had returned when it began (Herlihy and Wing,
// 1990). It is sought depth first (Wing and Gong, 1993). Calls that never returned are explained if
// they block after such an order too, much as in Line-Up (Burckhardt et al., 2010).
#pragma once

#include "common/execution/specification.h"

// Each has `most_runs` to settle it. Where those are too few, the answer is the one that gives no
// finding.

// Of a history whose calls have all returned: the first to return a result that cannot be
// explained, or NULL.
const struct past_call *linearize_find_culprit(struct specification *specification,
                                               const struct call_history *history,
                                               const struct plan *plan, unsigned most_runs);

// Of a history that has come to a standstill with calls pending.
bool linearize_explains_waits(struct specification *specification,
                              const struct call_history *history, const struct plan *plan,
                              unsigned most_runs);
