// fuzzer/worker/rota.h: whose turn it is among a worker's tests.
//
// Each test first gets one turn, in order. Then the turn goes to the test that has cost least since
// it last covered something new, so the budget flows to those that still gain; a little of each
// test's whole cost counts too, so that none can keep it for ever.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Costs are in any one unit.
struct rota_place {
    void *test;
    double cost, barren_cost;
};

// `places` holds struct rota_place, and is not empty.
unsigned rota_choose(const GArray *places);

void rota_charge(struct rota_place *place, double cost, bool has_gained);

// The length of a turn: short enough for several rounds in `budget`, from `least` to `most`.
double rota_turn(double budget, unsigned tests, double least, double most);
