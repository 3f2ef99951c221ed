// fuzzer/output/exhaustion.h: what the shares of a test's exhaustive search add up to.
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#define EXHAUSTIVE_SHARES                                                                          \
    "exhaustive_shares" // Their field in `this_build`, and in a worker's news.

// Sets `exhausted` and `exhaustive` in a test's entry.
void exhaustion_refresh(json_t *test);

// Appends what a verdict says of those, if anything.
void exhaustion_describe(const json_t *test, GString *text);

// Of the tests that are part of this campaign: whether all that have threads are exhausted, and one
// is; and about how many runs that would still take.
bool exhaustion_is_complete(json_t *tests);
uint64_t exhaustion_runs_left(json_t *tests);

// What "all executions are correct" takes for granted.
json_t *exhaustion_assumptions(void);
