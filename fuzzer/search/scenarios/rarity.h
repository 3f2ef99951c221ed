// fuzzer/search/scenarios/rarity.h: how many runs took each edge, so that the scenarios which take
// the rarest can get the most runs. Code that only a meeting of threads reaches stays rare longest.
#pragma once

#include <stdint.h>

#include "common/format/channel.h"

enum { RARITY_MOST_MARKS = 16 };

struct rarity {
    uint32_t runs[BITMAP_EDGES_SIZE];
};

// Some of the edges that were a run's rarest.
struct rarity_marks {
    unsigned count;
    uint32_t edges[RARITY_MOST_MARKS];
};

// Counts a run, by its `edge_counts`.
struct rarity_marks rarity_count(struct rarity *rarity, const uint8_t *edge_counts);

// How many runs have had the rarest of the marks by now. UINT32_MAX if there is none.
uint32_t rarity_least_runs(const struct rarity *rarity, const struct rarity_marks *marks);
