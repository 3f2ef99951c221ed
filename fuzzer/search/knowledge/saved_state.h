// fuzzer/search/knowledge/saved_state.h: the part of a search that outlives it (docs/formats.md).
#pragma once

#include "fuzzer/search/knowledge/knowledge.h"

GBytes *saved_state_write(const struct knowledge *knowledge);

// Adds a state to what is known. Adding the same one again changes nothing.
bool saved_state_read(struct knowledge *knowledge, GBytes *state, GError **error);
