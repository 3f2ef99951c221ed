// common/format/run_result.h: whether one run of a test passed, by CTest's rules.
#pragma once

#include "common/base/error.h"
#include "common/format/target.h"

enum run_result { RESULT_NONE, RESULT_PASSED, RESULT_FAILED, RESULT_SKIPPED };

// Fails on a pattern that is not a regular expression.
bool result_check_patterns(const struct target *target, GError **error);

bool result_needs_output(const struct target *target);

// For a test that exited with `status`. `output` may be NULL unless result_needs_output().
enum run_result result_of_exit(const struct target *target, int status, GBytes *output);
