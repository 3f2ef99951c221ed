#include "runtime/choosers/stale.h"

#include "runtime/base/mix.h"
#include "runtime/base/run.h"
#include "runtime/choosers/policy/policy.h"
#include "runtime/choosers/usual.h"

enum {
    // Nearly every known bug takes one or two. A bound also lets each spinning thread get on.
    MOST_DEPARTURES = 4,
};

static unsigned departures;

unsigned stale_pick(enum choice_kind kind, uint64_t place, const struct options *options) {
    if (!choice_is_of_memory(kind))
        return usual_pick(kind, place, options);
    if (departures > mix(steering.seed, CHOICE_STORE) % MOST_DEPARTURES)
        return 0;
    int rarity = (int)memory_rarity(this_run.memory) - options->promise;
    uint64_t draw = mix(mix(steering.seed, place), kind);
    if (draw & ((1U << (rarity > 1 ? rarity : 1)) - 1))
        return 0;
    departures++;
    return 1 + (unsigned)((draw >> 32) % (options->count - 1));
}
