// runtime/observers/races/shared_list.h: TRACE_ACCESS records, with which locksets are joined
// across runs.
#pragma once

#include "runtime/observers/bugs/access.h"
#include "runtime/observers/races/segment.h"

void shared_list_add(const struct access *access, const struct segment *segment);
