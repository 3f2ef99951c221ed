// fuzzer/worker/test_queue.h: which of a worker's tests gets the next slice of its budget.
//
// Each test first gets one slice, in order. Then the slice goes to the test that has cost least
// since it last covered something new, so the budget flows to those that still gain; a little of
// each test's whole cost counts too, so that none can keep it for ever.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Costs are in any one unit.
struct queued_test {
    void *test;
    double cost, cost_since_gain;
};

// `queue` holds struct queued_test, and is not empty.
unsigned test_queue_choose(const GArray *queue);

void test_queue_charge(struct queued_test *queued, double cost, bool has_gained);

// The length of a slice: short enough for several rounds in `budget`, from `least` to `most`.
double test_queue_slice(double budget, unsigned tests, double least, double most);
