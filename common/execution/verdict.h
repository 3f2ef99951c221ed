// common/execution/verdict.h: whether a test passed, by CTest's rules.
#pragma once

#include "common/execution/executor.h"

// Fails on a pattern that is not a regular expression.
bool verdict_check_patterns(const struct target *target, GError **error);

bool verdict_needs_output(const struct target *target);

// For a test that exited with `status`. `output` may be NULL unless verdict_needs_output().
enum run_verdict verdict_of_exit(const struct target *target, int status, GBytes *output);

// The first `limit` bytes of a file that collects output.
GBytes *output_read(int file, uint64_t limit);

// For a message: its last few lines, each indented and after a newline, and fit for a terminal.
char *output_excerpt(GBytes *output);
