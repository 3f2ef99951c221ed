// fuzzer/output/console.h: all that conzz-fuzz prints. Reports go to stdout, the rest to stderr.
//
// On a terminal the progress is one line, redrawn below everything else; elsewhere it is a plain
// line now and then. Control characters in any text are shown as escapes.
#pragma once

#include <glib.h>
#include <stdint.h>

struct progress {
    double seconds, time_left_s; // The second is negative when there is no time limit.
    uint64_t runs, run_limit;    // The second is 0 when there is none.
    uint64_t runs_left;          // Of an exhaustive search, by its estimate; or 0.
    uint64_t pairs;
    size_t findings;
};

// Prints "conzz: ", the text and a newline.
void console_say(const char *format, ...) G_GNUC_PRINTF(1, 2);

void console_report(const char *report);

// Call it several times a second; it decides when to print.
void console_progress(const struct progress *progress);
