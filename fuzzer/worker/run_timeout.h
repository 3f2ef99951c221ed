// fuzzer/worker/run_timeout.h: how long one run of a test may take.
//
// Without --timeout the limit starts high, and then follows the slowest run that finished. A hang
// then costs seconds, and a slow program still needs no option.
#pragma once

#include "common/execution/executor.h"

struct run_timeout {
    double given_s; // --timeout, or 0.
    double first_s; // The limit while nothing is known.
    double slowest_s;
    bool has_finished, has_finished_check;
    unsigned misses; // Timeouts since the last run that finished.
};

// In a suite, a hanging test must not take the others' time.
struct run_timeout run_timeout_new(double given_s, bool is_in_suite);

double run_timeout_for(const struct run_timeout *timeout, const struct plan *plan);

// For the checker's runs, which are the slowest kind.
double run_timeout_for_checks(const struct run_timeout *timeout);

void run_timeout_observe(struct run_timeout *timeout, const struct plan *plan,
                         const struct run *run);

// Whether so many runs have timed out, and none finished, that more would be a waste.
bool run_timeout_is_hopeless(const struct run_timeout *timeout);
