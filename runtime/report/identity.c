#include "runtime/report/identity.h"

#include "common/hash.h"
#include "runtime/coverage/context.h"
#include "runtime/thread.h"

uint64_t identity_of_access(uint32_t position) { return position_line_key(position); }

struct identity identity_of_race(uint32_t one, uint32_t other) {
    uint64_t key = hash_unordered(position_line_key(one), position_line_key(other));
    return (struct identity){key, key};
}

struct identity identity_of_use_after_free(uint32_t use, uint32_t freed_at) {
    uint64_t key = hash_roll(position_line_key(use), position_line_key(freed_at));
    return (struct identity){key, key};
}

struct identity identity_of_double_free(uint32_t again, uint32_t freed_at) {
    return identity_of_race(again, freed_at);
}

struct identity identity_of_standstill(struct thread *const *culprits, unsigned count) {
    struct table lines = {0};
    uint64_t key = 0;
    for (unsigned i = 0; i < count; i++) {
        uint64_t line = position_line_key(culprits[i]->intent.point->position);
        if (table_add(&lines, line | 1))
            key += line;
    }
    return (struct identity){key, key};
}
