#include "common/format/limit.h"

static const struct {
    const char *name, *consequence;
} limits[LIMIT_COUNT] = {
#define LIMIT(id, name, consequence) [LIMIT_##id] = {name, consequence},
#include "common/format/limits/campaign.def"
#include "common/format/limits/memory.def"
#include "common/format/limits/schedule.def"
#undef LIMIT
};

static uint64_t pending[LIMIT_COUNT];

const char *limit_name(enum limit limit) { return limits[limit].name; }

const char *limit_consequence(enum limit limit) { return limits[limit].consequence; }

void limit_count(enum limit limit, uint64_t times) { pending[limit] += times; }

void limits_collect(uint64_t counts[LIMIT_COUNT]) {
    for (enum limit limit = 0; limit < LIMIT_COUNT; limit++) {
        counts[limit] += pending[limit];
        pending[limit] = 0;
    }
}
