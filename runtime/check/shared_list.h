// runtime/check/shared_list.h: TRACE_ACCESS records, with which locksets are joined across runs.
#pragma once

#include "runtime/check/access.h"
#include "runtime/check/segment.h"

void shared_list_add(const struct access *access, const struct segment *segment);
