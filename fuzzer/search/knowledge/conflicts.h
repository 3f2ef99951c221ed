// fuzzer/search/knowledge/conflicts.h: the pairs of operations in a run that could go the other way
// round.
#pragma once

#include "fuzzer/search/knowledge/observation.h"

typedef void conflict_visitor(void *context, const struct trace_event *one,
                              const struct trace_event *other);

// Visits, in both orders, pairs of conflicting actions that two threads performed on one object,
// and that creation and joining do not order. Identical threads count as two, however many ran.
void conflicts_for_each(const struct observation *observation, conflict_visitor *visit,
                        void *context);
