// common/format/limit.h: the fixed tables and budgets that can make a search miss something.
//
// Whoever drops work because of one counts that, and the test's verdict then says so. Inside the
// target, use runtime/log/limit.h; the executor adds those counts to the ones here.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum limit {
#define LIMIT(id, name, consequence) LIMIT_##id,
#include "common/format/limits/campaign.def"
#include "common/format/limits/memory.def"
#include "common/format/limits/schedule.def"
#undef LIMIT
    LIMIT_COUNT,
};

// Its key in summary.json.
const char *limit_name(enum limit limit);

// What was lost, as a clause for the user.
const char *limit_consequence(enum limit limit);

void limit_count(enum limit limit, uint64_t times);

// Whether a table that holds `count` of at most `most` is full. If so, counts that.
static inline bool limit_is_reached(enum limit limit, uint64_t count, uint64_t most) {
    if (count >= most)
        limit_count(limit, 1);
    return count >= most;
}

// Adds this process's counts to `counts`, and starts again from zero.
void limits_collect(uint64_t counts[LIMIT_COUNT]);
