// fuzzer/worker/worker_test.h: one test, as one worker searches it.
#pragma once

#include "fuzzer/campaign/campaign.h"
#include "fuzzer/worker/test_queue.h"

// What a worker's tests have in common.
struct worker_context {
    const struct campaign *campaign;
    struct checker *checker;
    unsigned index; // Of the worker, from 0.
    int to_supervisor;
    unsigned afl_instances; // How many are running.
    bool has_lost_afl;
};

struct worker_test;

// Opens nothing until it is first run. `seeds` is this worker's part among those with this test.
struct worker_test *worker_test_new(struct worker_context *worker, unsigned number,
                                    struct share seeds);
void worker_test_free(struct worker_test *test);

// The functions below fail only when the whole campaign must end; a test that cannot be searched
// is retired instead.

// Tries the test's stored findings again, and the bugs that are waiting for their replay.
bool worker_test_retry(struct worker_test *test, GError **error);

// Makes at most one trial or search run, and what runs the checker needs after it.
bool worker_test_step(struct worker_test *test, bool *has_gained, GError **error);

// Its costs are in seconds.
struct test_need worker_test_need(const struct worker_test *test);

unsigned worker_test_number(const struct worker_test *test);

// Whether it was retired because it passes only as a part of its whole program.
bool worker_test_needs_company(const struct worker_test *test);

bool worker_test_is_retired(const struct worker_test *test);

// Ends the target's waiting processes, until the next step.
void worker_test_rest(struct worker_test *test);

// It will get no more runs. What its search leaves undone goes into its next report.
void worker_test_conclude(struct worker_test *test);

// Sends the supervisor what has happened since the last report. `in_full` lists candidates too.
void worker_test_report(struct worker_test *test, bool in_full);

// Stores what the search has learnt, and reads what other workers have.
bool worker_test_save(struct worker_test *test, GError **error);

// {"strategy", "engine"} of the run in hand.
json_t *worker_test_origin(const struct worker_test *test);

// The run in hand has led to a new finding.
void worker_test_note_finding(struct worker_test *test);
