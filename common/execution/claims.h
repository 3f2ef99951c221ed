// common/execution/claims.h: divides cores and named resources among a machine's conzz processes.
//
// A claim is a name in the abstract socket namespace. It needs no file, and ends with its holder.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Binds the calling thread, and what it then starts, to the core with the fewest claims. A run
// hands over among its processes all the time, which costs far less on one core. Calls nest.
void core_claim(void);
void core_release(void);

// Waits in line for every one of `names`, and returns the claims, which g_array_unref() ends.
// Returns NULL as soon as `should_stop` says so.
GArray *resources_claim(char *const *names, bool (*should_stop)(void));
