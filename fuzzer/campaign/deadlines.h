// fuzzer/campaign/deadlines.h: how a campaign with --time winds down.
//
// It has a grace of 5 s, or a tenth of its time, and gives up one kind of work after another in it.
// The last quarter of the grace is for the output folder.
#pragma once

#include <stdint.h>

// On the monotonic clock. All are INT64_MAX without --time.
struct deadlines {
    int64_t retry_us;  // Trying the folder's findings again, which comes first.
    int64_t search_us; // The end of --time.
    int64_t extra_us;  // Minimising, and a search that the retries have held up.
    int64_t proof_us;  // Every run.
    int64_t worker_us; // A worker that has not ended is killed.
};

// `time_s` is 0 for no limit.
struct deadlines deadlines_new(int64_t start_us, double time_s);

// When a search that begins at `now_us`, after the retries, must end. It gets a quarter of
// `time_s`.
int64_t deadlines_late_search_us(const struct deadlines *deadlines, int64_t now_us, double time_s);
