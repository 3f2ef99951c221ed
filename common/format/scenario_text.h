// common/format/scenario_text.h: scenarios as the inputs of runs.
#pragma once

#include "common/base/error.h"
#include "common/format/scenario.h"

// Writes the calls in the order in which they stand.
GBytes *scenario_to_input(const struct scenario *scenario,
                          const struct scenario_operations *operations);

bool scenario_from_input(GBytes *input, const struct scenario_operations *operations,
                         struct scenario *scenario, GError **error);

// Puts the lanes in order, and keeps the order within each.
void scenario_sort(struct scenario *scenario);

// Copies only the calls that there are.
void scenario_copy(struct scenario *to, const struct scenario *from);

// Returns false, and changes nothing, if the scenario is full.
bool scenario_insert(struct scenario *scenario, unsigned index, struct scenario_call call);
void scenario_remove(struct scenario *scenario, unsigned index);

// "put(1, 2)"
void scenario_append_call(GString *text, const char *name, const int64_t *arguments,
                          unsigned count);
