// common/base/error.h: errors that a user can act on. Modules return them; `main` picks the status.
#pragma once

#include <glib.h>
#include <stdbool.h>

enum exit_status { EXIT_NOTHING = 0, EXIT_FOUND = 1, EXIT_TROUBLE = 2 };

// Sets `*error` and returns false. The text gives the cause, then "\n  " and the next step.
bool error_set(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
