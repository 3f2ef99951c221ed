// common/base/duration.h: lengths of time as users type them.
#pragma once

#include "common/base/error.h"

// Takes "500ms", "30s", "1.5m", "2h", "1d", "1h30m", and a bare number of seconds. Zero is allowed.
bool duration_parse(const char *text, double *seconds, GError **error);

// Rounds for reading, in a form that duration_parse() takes: "250ms", "30s", "1m30s", "2h".
char *duration_format(double seconds);
