// fuzzer/worker/tally.h: counts runs into a test's entry (docs/formats.md).
#pragma once

#include <jansson.h>

#include "common/executor.h"

// Adds to `name` in the entry's table `table`.
void tally_name(json_t *entry, const char *table, const char *name, uint64_t more);

// Counts how the run ended, and the calls in it that fell to the watchdog.
void tally_run(json_t *entry, const struct run *run);
