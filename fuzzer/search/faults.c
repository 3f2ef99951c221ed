#include "fuzzer/search/faults.h"

#include "common/hash.h"

enum { MOST_POINTS = 1 << 16 };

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

void faults_observe(struct faults *faults, const struct observation *observation) {
    for (unsigned i = 0; i < observation->fault_points.count; i++) {
        const struct trace_fault_point *seen = observation->fault_points.items[i];
        struct plan_fault fault = {.point = seen->point, .visit = seen->visit};
        if (faults->points->len < MOST_POINTS &&
            key_set_add(&faults->known, hash_roll(seen->point, seen->visit)))
            g_array_append_val(faults->points, fault);
    }
}

static void add(struct plan *plan, struct plan_fault fault, struct rng *rng) {
    fault.variant = (uint32_t)rng_next(rng);
    if (plan->fault_count < PLAN_MAX_FAULTS)
        plan->faults[plan->fault_count++] = fault;
}

void faults_decorate(struct faults *faults, struct rng *rng, struct plan *plan) {
    struct plan_fault *points = (struct plan_fault *)faults->points->data;
    unsigned count = faults->points->len;
    plan->flags |= PLAN_LIST_FAULTS;
    if (plan->fault_count || !count || rng_one_in(rng, 3))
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
        add(plan, points[rng_below(rng, count)], rng);
    while (rng_one_in(rng, 4));
}
