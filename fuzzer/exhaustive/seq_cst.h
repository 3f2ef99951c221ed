// fuzzer/exhaustive/seq_cst.h: RC11's order among seq_cst operations and fences, which it calls psc
// (Lahav, Vafeiadis, Kang, Hur and Dreyer, 2017).
#pragma once

#include "fuzzer/exhaustive/graph.h"
#include "fuzzer/exhaustive/relation.h"

bool seq_cst_is_acyclic(const struct graph *graph);

// Adds it to a relation between all the graph's events.
void seq_cst_add(const struct graph *graph, const struct relation *relation);
