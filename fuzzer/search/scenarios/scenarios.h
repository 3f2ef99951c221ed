// fuzzer/search/scenarios/scenarios.h: the scenarios of a <conzz.h> harness that are worth building
// on, kept by the edges, the alias pairs and the results that they added.
//
// What it hands out are new references to inputs (common/format/scenario_text.h).
#pragma once

#include "fuzzer/search/knowledge/observation.h"
#include "fuzzer/search/scenarios/edits.h"

struct scenarios;

// `rng` outlives the result.
struct scenarios *scenarios_new(const struct scenario_operations *operations, struct rng *rng);
void scenarios_free(struct scenarios *scenarios);

// Takes each run that has a history. Returns true if its scenario is kept.
bool scenarios_observe(struct scenarios *scenarios, const struct run *run);

struct editor scenarios_editor(const struct scenarios *scenarios);

// Finishes the scenario (edit_finish()), and writes it down.
GBytes *scenarios_write(const struct scenarios *scenarios, struct scenario *scenario);

// One that owes nothing to those that are kept.
GBytes *scenarios_draw(const struct scenarios *scenarios);

// An edit of one that is kept; mostly of a new and short one.
GBytes *scenarios_mutate(struct scenarios *scenarios);

// For a strategy that only makes schedules, and so gets each scenario for several runs.
GBytes *scenarios_next(struct scenarios *scenarios);

// Each that reached new code, once and the newest first; NULL while there is none.
GBytes *scenarios_take_unsampled(struct scenarios *scenarios);
