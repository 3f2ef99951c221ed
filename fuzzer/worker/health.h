// fuzzer/worker/health.h: judges from its runs whether a test is really being searched.
//
// "Nothing found" must mean that something was searched, so a test counts as unusable until one
// instrumented run has come to its end.
#pragma once

#include "common/executor.h"

enum test_status { TEST_NOT_RUN, TEST_UNUSABLE, TEST_SKIPPED, TEST_ONE_THREAD, TEST_SEARCHED };

struct health {
    enum test_status status;
    char *note;       // Unless it is searched: the cause, then "\n  " and the next step.
    bool is_hopeless; // More runs would not change the status.
    unsigned troubles, lonely_runs;
    uint32_t threads;
};

// The name in summary.json.
const char *test_status_name(enum test_status status);

// `executor` made the run, and `limit_s` was its time limit.
void health_observe(struct health *health, struct executor *executor, const struct run *run,
                    double limit_s);

void health_give_up(struct health *health, const char *note);
void health_clear(struct health *health);
