// fuzzer/output/summary.h: summary.json, which is also where a campaign's counts live.
//
// Counts only ever get added to it, in the form of a test's entry (docs/formats.md). That one
// operation serves the workers' news, resuming and merging.
#pragma once

#include "checker/checker.h"
#include "common/base/json_fields.h"

struct summary {
    uint64_t runs;
    double seconds;
    json_t *tests;    // Each test's entry, by name.
    json_t *origins;  // {"strategy", "engine"} for each finding, by id.
    json_t *coverage; // [seconds, runs, pairs] over time.
    json_t *seed;     // Of the last invocation; NULL after a merge.
    json_t *outcome;  // Of the last invocation; NULL in a folder that is older than outcomes.
};

void summary_init(struct summary *summary);
void summary_clear(struct summary *summary);

// Fills an empty summary; a folder without one leaves it so. Refuses a damaged or later one.
bool summary_load(struct summary *summary, const char *directory, GError **error);

// Adds the counts of `news` to the entry with its name, and replaces the other fields it has.
void summary_add_test(json_t *tests, const json_t *news);

// The same for news from one of several that searched the test side by side: the trouble of one
// does not undo another's search, so such a status is removed from `news` first.
void summary_join_test(json_t *tests, json_t *news);

// Also counts a worker's `news` for the present build, which the verdicts go by.
void summary_add_news(json_t *tests, const json_t *news);

// Gives the entry of a folder that is older than verdicts the counts that a verdict needs.
void summary_adopt_test(json_t *test);

// Adds a point for the present to the coverage curve, which thins itself out.
void summary_sample(struct summary *summary);

// Brings the verdicts and the outcome up to date first.
bool summary_save(struct summary *summary, struct checker *checker, const char *directory,
                  bool with_reports, GError **error);

// Gives the folder's outputs an outcome that has no tests, as far as they can be written. A summary
// that does not load is left as it is.
void summary_restate(const char *directory, json_t *outcome);

// The sum of one field over all tests.
uint64_t summary_total(const json_t *tests, const char *field);

void json_add_count(json_t *object, const char *field, uint64_t more);
