// fuzzer/campaign/verdict.h: what a campaign says last.
#pragma once

#include "checker/checker.h"

// Prints what the user should know about `tests`, which holds the entries of one invocation or one
// merge by name. Fails if none of them could be searched: "nothing found" would then mislead.
bool verdict_review(json_t *tests, bool is_suite, GError **error);

// Prints the findings, and the lists that stand apart from them, a line for each.
void verdict_list_findings(struct checker *checker);

// The last lines. `output` is the folder as the user named it.
void verdict_conclude(const json_t *tests, uint64_t runs, double seconds, size_t findings,
                      const char *output);
