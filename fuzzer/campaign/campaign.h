// fuzzer/campaign/campaign.h: what one invocation of conzz-fuzz is to do.
//
// A campaign is one supervisor process, which owns the terminal and summary.json, and
// one or more worker processes, which make the runs. All of this is fixed before they part, except
// the shared memory.
#pragma once

#include <stdatomic.h>

#include "checker/checker.h"
#include "fuzzer/campaign/deadlines.h"
#include "fuzzer/options/options.h"

// Memory that the supervisor and its workers share. No target maps it.
struct shared_memory {
    _Atomic uint64_t runs; // Of this invocation.
    _Atomic bool must_stop;
    _Atomic bool must_hurry;  // The user is waiting for the end, so shrink no finding.
    _Atomic uint64_t pairs[]; // For each target, the most that one worker knows.
};

// One of `count` parts, from 0.
struct share {
    unsigned index, count;
};

// What earlier campaigns in the folder have done for a test.
struct test_history {
    bool wants_runs, was_searched; // On this build.
    uint64_t campaigns, runs;      // On any; the campaigns are those that ran it.
};

struct campaign {
    const struct options *options;
    char *directory;                // The output folder, absolute.
    GPtrArray *targets;             // Of struct target: this shard's.
    struct share seeds;             // Among the shards that search the same targets.
    GPtrArray *inputs;              // Of GBytes; NULL without -i.
    GPtrArray *tokens;              // Of GBytes: the dictionary, which may be empty.
    char *afl_program;              // NULL for the built-in engine.
    uint64_t settings_key;          // Hashes the options that change what a search would learn.
    bool has_history;               // The folder was in use before, and may hold findings.
    uint64_t earlier_runs;          // Of the invocations before this one.
    struct test_history *histories; // One for each target.
    int64_t start_us;               // On the monotonic clock.
    struct deadlines deadlines;
    struct shared_memory *shared;
};

// Reads all that the options name, and writes nothing. Clear the campaign even if this fails.
bool campaign_prepare(struct campaign *campaign, const struct options *options, GError **error);
void campaign_clear(struct campaign *campaign);

bool campaign_is_suite(const struct campaign *campaign);

// Hashes the build and the options that change what a search of it would learn.
uint64_t campaign_search_key(const struct campaign *campaign, const struct target *target);

// When to save next, after a save that began at `began_us` and has just ended. Saves grow rarer as
// the campaign ages, and as they get slower, which spares a shared disk.
int64_t campaign_next_save_us(const struct campaign *campaign, int64_t began_us);

// When a save that began at `began_us`, and has just ended, could be afforded again.
int64_t campaign_affordable_us(int64_t began_us);

// Splits `tests` tests among `taker.count` takers: by test while there are enough to go round, and
// then by seed. Returns whether `taker` gets test number `test`, and if so which of its seeds.
bool share_of_test(struct share taker, unsigned test, unsigned tests, struct share *seeds);

// The test's name in a suite, or else the command.
char *test_name(const struct target *target);

// With no callbacks.
struct checker_options checker_options_for(const struct options *options, const char *directory);
