// runtime/log/check.h: the runtime's assertions. One that fails is status 2, and never a finding.
//
// They are for our own state. Whatever lies in the program's heap or on its stacks may have been
// damaged by the very bug that we are to report.
#pragma once

#include "runtime/base/compiler.h"
#include "runtime/base/run.h"
#include "runtime/log/stop.h"

#define CHECK_TEXT(number) #number
#define CHECK_LINE(number) CHECK_TEXT(number)

// In every run, so it costs a compare or two.
#define CHECK(condition)                                                                           \
    (LIKELY(condition) ? (void)0                                                                   \
                       : run_stop_broken(__FILE_NAME__ ":" CHECK_LINE(__LINE__) ": " #condition))

// Only with CONZZ_DEBUG=checks, which the tests set.
#define CHECK_COSTLY(condition) (UNLIKELY(this_run.checks_all) ? CHECK(condition) : (void)0)
