#include "fuzzer/search/strategies/period_walk.h"

#include <glib.h>

static uint32_t points_left(const struct period_walk *walk, unsigned depth, unsigned thread) {
    uint32_t left = walk->threads[thread].key_points;
    for (unsigned i = 0; i < depth; i++)
        if (walk->periods[i].thread == thread)
            left -= MIN(left, walk->periods[i].key_points);
    return left;
}

static bool may_run(const struct period_walk *walk, unsigned depth, unsigned thread) {
    if ((depth && walk->periods[depth - 1].thread == thread) || !points_left(walk, depth, thread))
        return false;
    for (unsigned twin = 0; twin < thread; twin++)
        if (walk->threads[twin].kind == walk->threads[thread].kind &&
            points_left(walk, depth, twin) == walk->threads[twin].key_points)
            return false;
    return true;
}

// Moves the period at `depth` to its next value; the last period always runs to its thread's end.
static bool advance(struct period_walk *walk, unsigned depth, bool is_last) {
    struct period *period = &walk->periods[depth];
    if (period->key_points && !is_last &&
        period->key_points < points_left(walk, depth, period->thread)) {
        period->key_points++;
        return true;
    }
    for (period->thread += period->key_points > 0; period->thread < walk->thread_count;
         period->thread++) {
        period->key_points = 1;
        if (may_run(walk, depth, period->thread))
            return true;
    }
    return false;
}

bool period_walk_next(struct period_walk *walk, unsigned bound, bool has_begun) {
    if (walk->prefix_length + 2 > bound)
        return false;
    unsigned depth = has_begun ? bound - 1 : walk->prefix_length;
    if (!has_begun)
        walk->periods[depth] = (struct period){0};
    for (;;) {
        if (!advance(walk, depth, depth == bound - 1)) {
            if (depth-- == walk->prefix_length)
                return false;
        } else if (depth == bound - 1) {
            return true;
        } else {
            walk->periods[++depth] = (struct period){0};
        }
    }
}

struct plan_share period_walk_share(const struct period_walk *walk, unsigned bound,
                                    unsigned index) {
    const struct period *period = &walk->periods[index];
    return (struct plan_share){walk->threads[period->thread].key,
                               index + 1 < bound ? period->key_points : TO_THE_END};
}

void period_walk_plan(const struct period_walk *walk, unsigned bound, struct plan *plan) {
    for (plan->share_count = 0; plan->share_count < bound; plan->share_count++)
        plan->shares[plan->share_count] = period_walk_share(walk, bound, plan->share_count);
}
