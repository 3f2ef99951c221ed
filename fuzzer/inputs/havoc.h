// fuzzer/inputs/havoc.h: random edits of an input, in the manner of AFL's havoc stage.
#pragma once

#include <glib.h>

#include "common/format/rng.h"

struct havoc {
    struct rng *rng;
    const GPtrArray *tokens; // Of GBytes; may be empty.
    GBytes *donor;           // Another input, to copy pieces from.
    size_t max_size;         // Edits never grow an input past this.
};

// Returns `input` with a few edits stacked on it.
GBytes *havoc_mutate(const struct havoc *havoc, GBytes *input);
