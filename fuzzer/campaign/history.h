// fuzzer/campaign/history.h: what earlier campaigns in the folder have done for each test.
#pragma once

#include "fuzzer/campaign/campaign.h"

// The entry of a test that has not run yet.
json_t *history_blank_entry(const char *name);

// Gives a verdict to the campaign's own tests in `tests`, the summary's entries by name, and takes
// it from the others. What was searched of another build no longer counts. Fills in the histories.
void history_resume(struct campaign *campaign, json_t *tests);

// Puts `numbers`, of unsigned, in the order in which those tests get their first slice.
void history_sort(const struct campaign *campaign, GArray *numbers);
