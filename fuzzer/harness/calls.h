// fuzzer/harness/calls.h: makes the calls of one scenario, inside the target.
#pragma once

#include "common/format/scenario.h"

struct conzz_harness {
    struct scenario_operations operations;
    long (*functions[SCENARIO_MOST_OPERATIONS])(void);
};

// With `prints`, each call's result goes to stdout once all have returned.
void conzz_perform(const struct conzz_harness *harness, const struct scenario *scenario,
                   bool prints);

// Ends the run, or the program with status 2. The text gives the cause and the next step.
_Noreturn void conzz_refuse(const char *format, ...) __attribute__((format(printf, 1, 2)));
