// checker/describe/likeness.h: whether two findings with different ids show one bug.
#pragma once

#include "checker/finding/finding.h"

// Whether two findings are one bug in two builds. An edit to a line changes the id, so the same
// kind in the same functions on the same variable counts too.
bool finding_is_same_bug(const struct finding *one, const struct finding *other);

// Release 0.1.0 knew of no helpers and took ids from the innermost lines, so one of its ids may
// cover several bugs, while its finding shows the stacks of just one. This tells whether `older`
// shows the very bug that `finding` is. It goes by what the two show, not by their ids.
bool finding_descends_from(const struct finding *finding, const struct finding *older);
