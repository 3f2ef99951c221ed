// fuzzer/search/haste.h: how soon the runs of a test may hurry the clock
// (runtime/choosers/hurry.h).
//
// Hurrying is a stall, after which only races count. So it begins late, and early only once that
// has been seen to end a run that then passes. It stops if the test fails by it, or is no shorter
// for it.
#pragma once

#include "fuzzer/search/knowledge/observation.h"

// All zero is a test that has not been hurried yet.
struct haste {
    unsigned successes, failures;
    uint64_t hurried_effort, patient_effort; // Of all the runs of each sort.
    uint64_t last_hurried_effort;
    uint64_t plans;
    bool is_needed, is_useless; // By the last run that was not hurried.
};

// The next plan's `hurry_after`.
uint8_t haste_choose(struct haste *haste);

// Takes each whole run.
void haste_observe(struct haste *haste, const struct observation *observation);
