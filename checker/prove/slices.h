// checker/prove/slices.h: edits a recorded schedule by time slices. Each decision ends a slice of
// its thread. Leaving one out makes that slice longer; the edits here take a slice away instead.
#pragma once

#include <glib.h>
#include <stdint.h>

// The keys of the threads that have a slice, apart from those of the first and the last one.
GArray *slices_middle_threads(const GArray *decisions);

// A copy in which, from decision `start` on, `threads` (of keys) have no slices: a hand-over to one
// of them goes to whichever other thread ran next.
GArray *slices_without(const GArray *decisions, guint start, const GArray *threads);
