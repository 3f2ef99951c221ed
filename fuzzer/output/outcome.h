// fuzzer/output/outcome.h: what became of a campaign or a merge as a whole.
//
// An outcome is the field "campaign" of summary.json (docs/formats.md). It is on disk as "running"
// before the first run, so a campaign that is killed leaves nothing that looks complete.
#pragma once

#include "checker/checker.h"
#include "common/base/json_fields.h"
#include "fuzzer/options/options.h"

json_t *outcome_begin(const struct options *options);

// Takes in the outcome of a merged folder, which is NULL if it has no summary.
void outcome_add_part(json_t *outcome, const json_t *part, const char *folder);

// Notes the shards that none of `parts`, the merged outcomes, came from.
void outcome_check_shards(json_t *outcome, const json_t *parts);

// Fails if findings count, and all of them are undecided: neither "found" nor "fixed" is then true.
bool outcome_check_decided(struct checker *checker, GError **error);

// Fails if none of `tests`, entries by name, could be searched: "nothing found" would then mislead.
bool outcome_check_searched(json_t *tests, bool is_suite, GError **error);

// Fails under --strict, if a test or a merged folder falls short, or a bug awaits its replay.
bool outcome_check_strict(const json_t *outcome, json_t *tests, struct checker *checker,
                          GError **error);

// `error` is NULL unless the exit status is 2.
void outcome_end(json_t *outcome, bool was_interrupted, const GError *error);

// Sets the time and the headline, from the tests' verdicts and the findings.
void outcome_refresh(json_t *outcome, json_t *tests, const struct inventory *inventory);
