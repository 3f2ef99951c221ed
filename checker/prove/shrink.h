// checker/prove/shrink.h: delta debugging (Zeller and Hildebrandt, 2002) by removal of chunks.
#pragma once

#include <glib.h>
#include <stdbool.h>

enum trial { TRIAL_KEEPS, TRIAL_LOSES, TRIAL_STOP };

// Says whether `items` still have the property; TRIAL_STOP if there is no time to find out.
typedef enum trial shrink_trial(void *context, GArray *items);

// Removes from `items`, which have the property, as many as it can while they keep it. Returns
// true if it went on until no single item could go.
bool shrink(GArray *items, shrink_trial *trial, void *context);
