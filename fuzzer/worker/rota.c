#include "fuzzer/worker/rota.h"

enum { WHOLE_COST_DIVISOR = 8, LEAST_ROUNDS = 8 };

static double weariness(const GArray *places, unsigned index) {
    const struct rota_place *place = &g_array_index(places, struct rota_place, index);
    return place->barren_cost + place->cost / WHOLE_COST_DIVISOR;
}

unsigned rota_choose(const GArray *places) {
    unsigned best = 0;
    for (unsigned i = 1; i < places->len; i++)
        if (weariness(places, i) < weariness(places, best))
            best = i;
    return best;
}

void rota_charge(struct rota_place *place, double cost, bool has_gained) {
    place->cost += cost;
    place->barren_cost = has_gained ? 0 : place->barren_cost + cost;
}

double rota_turn(double budget, unsigned tests, double least, double most) {
    return CLAMP(budget / LEAST_ROUNDS / tests, least, most);
}
