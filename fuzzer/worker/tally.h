// fuzzer/worker/tally.h: counts runs for a test's entry (docs/formats.md).
#pragma once

#include <jansson.h>

#include "common/execution/executor.h"
#include "common/format/limit.h"

// Holds the usual endings, paths, engines and strategies; more only flush it.
enum { TALLY_ROWS = 32 };

// All zero is empty. It is plain counts, because JSON would cost a fast run a tenth of its time.
struct tally {
    double seconds;
    uint64_t runs, branch_runs, sequential_runs;
    uint64_t limits[LIMIT_COUNT]; // How often each one bit.
    unsigned row_count;
    struct tally_row {
        const char *table, *name; // Static texts; `table` is NULL for a field of the entry itself.
        uint64_t count;
    } rows[TALLY_ROWS];
};

// Counts how a search run was planned and made, how it ended, and the calls in it that fell to the
// watchdog. Some of that may go straight into `entry`.
void tally_run(struct tally *tally, json_t *entry, const struct plan *plan, const struct run *run,
               const char *engine, const char *strategy);

// Adds the counts to `entry`, and empties the tally.
void tally_flush(struct tally *tally, json_t *entry);
