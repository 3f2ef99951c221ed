#include "fuzzer/search/faults.h"

#include "common/format/hash.h"

enum {
    MOST_POINTS = 1 << 16,  // Bounds memory; each point also takes a run of its own.
    FAULTLESS_ODDS = 3,     // A fault often ends a program early, so some runs must have none.
    ANOTHER_FAULT_ODDS = 4, // For the same reason, few runs have several.
};

struct faults {
    GArray *points; // Of struct plan_fault; the first `tried` have failed once.
    struct key_set known;
    unsigned tried;
};

struct faults *faults_new(void) {
    struct faults *faults = g_new0(struct faults, 1);
    faults->points = g_array_new(false, false, sizeof(struct plan_fault));
    return faults;
}

void faults_free(struct faults *faults) {
    g_array_unref(faults->points);
    key_set_clear(&faults->known);
    g_free(faults);
}

// A run lists a loop's later calls only at powers of two, so each stands for those up to the next.
static uint32_t first_like(uint32_t visit) {
    return visit < FAULT_VISITS_LISTED ? visit : 1U << (g_bit_storage(visit) - 1);
}

void faults_observe(struct faults *faults, const struct observation *observation) {
    for (unsigned i = 0; i < observation->fault_points.count; i++) {
        const struct trace_fault_point *seen = observation->fault_points.items[i];
        struct plan_fault fault = {.point = seen->point, .visit = first_like(seen->visit)};
        uint64_t key = hash_roll(fault.point, fault.visit);
        if (key_set_has(&faults->known, key) ||
            limit_is_reached(LIMIT_FAULTS, faults->points->len, MOST_POINTS))
            continue;
        key_set_add(&faults->known, key);
        g_array_append_val(faults->points, fault);
    }
}

static void add(struct plan *plan, struct plan_fault fault, struct rng *rng) {
    fault.variant = (uint32_t)rng_next(rng);
    plan->faults[plan->fault_count++] = fault;
}

static struct plan_fault any_like(struct plan_fault fault, struct rng *rng) {
    if (fault.visit >= FAULT_VISITS_LISTED && rng_one_in(rng, 2))
        fault.visit += rng_below(rng, fault.visit);
    return fault;
}

void faults_decorate(struct faults *faults, struct rng *rng, struct plan *plan) {
    struct plan_fault *points = (struct plan_fault *)faults->points->data;
    unsigned count = faults->points->len;
    plan->flags |= PLAN_LIST_FAULTS;
    if (plan->fault_count || !count || rng_one_in(rng, FAULTLESS_ODDS))
        return;
    if (faults->tried < count) {
        struct plan_fault *next = &points[faults->tried + rng_below(rng, count - faults->tried)];
        struct plan_fault chosen = *next;
        *next = points[faults->tried];
        points[faults->tried++] = chosen;
        add(plan, chosen, rng);
        plan->flags |= PLAN_CHECK; // An error path is new code.
        return;
    }
    do
        add(plan, any_like(points[rng_below(rng, count)], rng), rng);
    while (rng_one_in(rng, ANOTHER_FAULT_ODDS) && plan->fault_count < PLAN_MAX_FAULTS);
}

unsigned faults_untried(const struct faults *faults) { return faults->points->len - faults->tried; }
