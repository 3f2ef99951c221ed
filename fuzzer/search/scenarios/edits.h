// fuzzer/search/scenarios/edits.h: new scenarios, from nothing and from others.
//
// The edits are KRACE's (Xu et al., IEEE S&P 2020): add, delete and modify a call, move one between
// threads, and merge two scenarios. Others build the deep states that a kernel's image brings, and
// make calls meet there.
#pragma once

#include "fuzzer/search/scenarios/catalog.h"

struct editor {
    const struct catalog *catalog;
    struct rng *rng;
};

// A few calls in each lane, with no regard to any earlier run.
void edit_draw(struct editor editor, struct scenario *scenario);

// Stacks a few edits. `donor` is what a merge takes.
void edit_mutate(struct editor editor, struct scenario *scenario, const struct scenario *donor);

// Interleaves the donor's calls with the scenario's, and keeps the order of each.
void edit_merge(struct editor editor, struct scenario *scenario, const struct scenario *donor);

// Replaces the end with calls that should show what the threads left behind: of operations whose
// results vary, on the threads' keys.
void edit_observe(struct editor editor, struct scenario *scenario);

// Adds a call at any place in the lane.
void edit_add(struct editor editor, struct scenario *scenario, unsigned lane);

// Makes a scenario fit to run: in order, with two threads, and with so few concurrent calls that
// their orders can be tried.
void edit_finish(struct editor editor, struct scenario *scenario);
