#include "fuzzer/exhaustive/relation.h"

struct relation relation_new(unsigned count) {
    return (struct relation){count, g_new0(bool, (size_t)count *count)};
}

void relation_clear(struct relation *relation) { g_clear_pointer(&relation->edges, g_free); }

bool relation_sort(const struct relation *relation, unsigned *ranks) {
    unsigned count = relation->count;
    g_autofree unsigned *waits = g_new0(unsigned, count); // UINT_MAX once it has its rank.
    for (unsigned from = 0; from < count; from++)
        for (unsigned to = 0; to < count; to++)
            waits[to] += *relation_edge(relation, from, to);
    for (unsigned rank = 0; rank < count; rank++) {
        unsigned next = 0;
        while (next < count && waits[next])
            next++;
        if (next == count)
            return false;
        for (unsigned to = 0; to < count; to++)
            waits[to] -= *relation_edge(relation, next, to);
        waits[next] = UINT_MAX;
        if (ranks)
            ranks[next] = rank;
    }
    return true;
}
