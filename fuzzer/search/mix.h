// fuzzer/search/mix.h: which strategy makes the next plan.
//
// The strategies of a mix get runs in proportion to their weights (strategies/table.def), which
// rise with their recent gains and with their promise. One strategy alone is a mix of one.
#pragma once

#include "fuzzer/search/strategies/strategy.h"

struct mix;

// Of every strategy, in the table's order and ended by NULL.
extern const char *const mix_strategy_names[];

// `names` are parted by commas, or NULL for the default mix. They must pass mix_check_names().
struct mix *mix_new(const char *names);
void mix_free(struct mix *mix);
bool mix_check_names(const char *names, GError **error);

// Makes a default mix that for a <conzz.h> harness. Call it once.
void mix_suit_harness(struct mix *mix);

bool mix_has_several(const struct mix *mix);

// Has one of the strategies fill in the proposal, and names that one in the plan's origin.
void mix_propose(struct mix *mix, struct knowledge *knowledge, struct proposal *proposal);

// Shows a run to every strategy. `is_proposed` says that its plan is the last from mix_propose(),
// and `has_gained` that it covered something new.
void mix_observe(struct mix *mix, struct knowledge *knowledge, struct observation *observation,
                 bool is_proposed, bool has_gained);

// NULL if no strategy made the plan.
const char *mix_origin_name(const struct plan *plan);
