// fuzzer/output/closing_lines.h: what a campaign or a merge says last on the terminal.
#pragma once

#include "fuzzer/output/summary.h"

// `summary` has just been saved. `tests` (entries by name), `runs` and `seconds` are those of this
// invocation alone, and `output` is the folder as the user named it. The caller prints any error.
void closing_lines_print(const struct summary *summary, struct checker *checker, json_t *tests,
                         uint64_t runs, double seconds, const char *output);
