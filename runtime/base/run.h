// runtime/base/run.h: what every layer may know of the run that this process is part of.
#pragma once

#include <stdbool.h>

#include "common/format/channel.h"
#include "common/format/race_rules.h"

// entry/process.c fills it in. The plan's seed is not here, since only choosers may see that.
extern struct this_run {
    struct channel *channel; // NULL when the program was not started by conzz.
    // Copies from the plan, which a wild write into the channel cannot reach.
    uint64_t max_stall_ns, memory_limit;
    uint32_t flags, cpus;
    bool is_active;     // An instrumented module has loaded, and threads are scheduled.
    bool has_sanitizer; // AddressSanitizer owns the heap and wraps our interposers.
    uint8_t memory;     // The plan's enum memory_bits, once they count.
    uint8_t race_rules; // enum race_rules
    bool lists_comparisons;
    bool keeps_stores;                                // So that a load may see an older one.
    bool has_seen_era, has_seen_weak, has_seen_stale; // As in enum hold_event.
    bool checks_all, logs_choices;                    // As CONZZ_DEBUG asks.
} this_run;

extern char run_program_path[];

static inline bool plan_has(enum plan_flag flag) { return this_run.flags & flag; }

static inline enum memory_model run_model(void) { return memory_model_of(this_run.memory); }
static inline bool run_is_exhaustive(void) { return this_run.memory & MEMORY_EXHAUSTIVE; }

// For an answer to the program that depends on the era.
static inline unsigned run_era(void) {
    this_run.has_seen_era = true;
    return plan_era(this_run.flags);
}

// For a count in the channel, which the program can overwrite.
static inline uint32_t at_most(uint32_t count, uint32_t limit) {
    return count < limit ? count : limit;
}
