// fuzzer/worker/subject.h: one test, as one worker searches it.
#pragma once

#include "fuzzer/campaign/campaign.h"

// What a worker's subjects have in common.
struct workplace {
    const struct campaign *campaign;
    struct checker *checker;
    unsigned worker;
    int uplink;
    unsigned afl_sessions; // How many are running.
    bool has_lost_afl;
};

struct subject;

// Opens nothing until it is first run. `seeds` is this worker's part among those with this test.
struct subject *subject_new(struct workplace *workplace, unsigned number, struct share seeds);
void subject_free(struct subject *subject);

// The functions below fail only when the whole campaign must end; a test that cannot be searched
// is retired instead.

// Tries the test's stored findings again, and the bugs that are waiting for their replay.
bool subject_retry(struct subject *subject, GError **error);

// Makes at most one search run, and what runs the checker needs after it.
bool subject_step(struct subject *subject, bool *has_gained, GError **error);

bool subject_is_retired(const struct subject *subject);

// Ends the target's waiting processes, until the next step.
void subject_rest(struct subject *subject);

// It will get no more runs. What its search leaves undone goes into its next report.
void subject_conclude(struct subject *subject);

// Sends the supervisor what has happened since the last report. `in_full` lists candidates too.
void subject_report(struct subject *subject, bool in_full);

// Stores what the search has learnt, and reads what other workers have.
bool subject_save(struct subject *subject, GError **error);

// {"strategy", "engine"} of the run in hand.
json_t *subject_origin(const struct subject *subject);
