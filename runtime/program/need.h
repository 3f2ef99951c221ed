// runtime/program/need.h: writes TRACE_NEED records, from which the checker later tells a cured bug
// from a run that lacked something.
//
// They never change the schedule: any thread may call these at any time, with or without the turn.
#pragma once

#include <stdbool.h>

#include "common/format/trace.h"

// Keeps errno. A variable's value is never recorded.
void need_note(enum need_kind kind, const char *name, bool exists);

// For the file that holds this instrumented code or its tables.
void need_note_code(const void *address);
