#include "fuzzer/worker/test_queue.h"

enum {
    // A test that always gains gets nine times the budget of one that never does.
    WHOLE_COST_DIVISOR = 8,
    LEAST_ROUNDS = 8, // So that the budget has time to flow to the tests that gain.
};

static double weighted_cost(const GArray *queue, unsigned index) {
    const struct queued_test *queued = &g_array_index(queue, struct queued_test, index);
    return queued->cost_since_gain + queued->cost / WHOLE_COST_DIVISOR;
}

unsigned test_queue_choose(const GArray *queue) {
    unsigned best = 0;
    for (unsigned i = 1; i < queue->len; i++)
        if (weighted_cost(queue, i) < weighted_cost(queue, best))
            best = i;
    return best;
}

void test_queue_charge(struct queued_test *queued, double cost, bool has_gained) {
    queued->cost += cost;
    queued->cost_since_gain = has_gained ? 0 : queued->cost_since_gain + cost;
}

double test_queue_slice(double budget, unsigned tests, double least, double most) {
    return CLAMP(budget / LEAST_ROUNDS / tests, least, most);
}
