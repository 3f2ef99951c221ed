// fuzzer/exhaustive/relation.h: a relation between a few numbered things.
#pragma once

#include <glib.h>
#include <stdbool.h>

struct relation {
    unsigned count;
    bool *edges;
};

struct relation relation_new(unsigned count);
void relation_clear(struct relation *relation);

static inline bool *relation_edge(const struct relation *relation, unsigned from, unsigned to) {
    return &relation->edges[(size_t)from * relation->count + to];
}

// Returns false if it has a cycle. Otherwise gives each thing its rank in an order that keeps to
// the relation, and else to the numbers. `ranks` may be NULL.
bool relation_sort(const struct relation *relation, unsigned *ranks);
