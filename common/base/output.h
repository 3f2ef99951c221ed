// common/base/output.h: what another process has printed.
#pragma once

#include <glib.h>
#include <stdint.h>

// The first `limit` bytes of a file that collects output.
GBytes *output_read(int file, uint64_t limit);

// For a message: its last few lines, each indented and after a newline, and fit for a terminal.
char *output_excerpt(GBytes *output);
