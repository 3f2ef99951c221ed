#include "fuzzer/search/scenarios/rarity.h"

#include <glib.h>
#include <string.h>

struct rarity_marks rarity_count(struct rarity *rarity, const uint8_t *edge_counts) {
    struct rarity_marks marks = {0};
    uint32_t least = UINT32_MAX;
    for (uint32_t start = 0; start < BITMAP_EDGES_SIZE; start += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, edge_counts + start, sizeof word);
        for (uint32_t edge = start; word && edge < start + sizeof word; edge++) {
            if (!edge_counts[edge])
                continue;
            uint32_t runs = ++rarity->runs[edge];
            if (runs < least)
                marks.count = 0;
            least = MIN(least, runs);
            if (runs == least && marks.count < RARITY_MOST_MARKS)
                marks.edges[marks.count++] = edge;
        }
    }
    return marks;
}

uint32_t rarity_least_runs(const struct rarity *rarity, const struct rarity_marks *marks) {
    uint32_t least = UINT32_MAX;
    for (unsigned i = 0; i < marks->count; i++)
        least = MIN(least, rarity->runs[marks->edges[i]]);
    return least;
}
