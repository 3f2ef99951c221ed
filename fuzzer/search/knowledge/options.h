// fuzzer/search/knowledge/options.h: what a search is told before its first run.
#pragma once

#include "common/format/memory_model.h"
#include "common/format/race_rules.h"
#include <stdbool.h>
#include <stdint.h>

struct search_options {
    uint64_t seed;
    const char *strategy; // The names to mix, parted by commas; NULL for the default mix.
    uint64_t max_stall_ns;
    unsigned kinds; // One bit for each enum bug_kind that will be reported.
    enum memory_model model;
    enum race_rules race_rules;
    bool faults;
    bool counts_runs;         // The budget is in runs, so a branch costs as much as a whole one.
    unsigned worker, workers; // This search takes part `worker` of whatever is enumerated.
};
