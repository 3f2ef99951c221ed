// runtime/observers/races/held_locks.h and lockset.h against plain counts, for few locks and for
// many.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "common/format/rng.h"
#include "runtime/base/run.h"
#include "runtime/memory/arena.h"
#include "runtime/observers/races/held_locks.h"
#include "runtime/observers/races/lockset.h"

enum { LOCKS = 3000, MOST_HELD = 80, ROUNDS = 20000, KEPT_SETS = 16, ROUNDS_PER_GOAL = 100 };

enum hold { NOT_HELD, SHARED, EXCLUSIVE };

struct this_run this_run = {.flags = PLAN_CHECK};

static struct rng rng = {1};
static struct task task;
static const uint64_t locks[LOCKS];

struct tasks tasks = {.live = {.items = (struct task *[]){&task}, .count = 1}};

static struct sample {
    const struct lockset *lockset;
    uint8_t holds[LOCKS]; // enum hold
} now, kept[KEPT_SETS];

void *arena_keep(size_t size) { return calloc(1, size); }
void *arena_allocate(size_t size) { return calloc(1, size); }
void arena_recycle(void *block, __attribute__((unused)) size_t size) { free(block); }

void *arena_grow(void *items, size_t item_size, unsigned *capacity, unsigned needed) {
    *capacity = needed > *capacity ? needed : *capacity;
    return realloc(items, *capacity * item_size);
}

// Now and then a lock that the thread holds already, as a recursive mutex allows.
static void take_one(void) {
    const uint64_t *lock = &locks[rng_below(&rng, LOCKS)];
    if (task.lock_count && rng_one_in(&rng, 8))
        lock = task.locks[rng_below(&rng, task.lock_count)].lock;
    uint8_t *hold = &now.holds[lock - locks];
    if (*hold == NOT_HELD)
        *hold = rng_one_in(&rng, 2) ? SHARED : EXCLUSIVE;
    held_locks_add(&task, (struct held_lock){.lock = lock, .is_shared = *hold == SHARED});
}

static unsigned times_listed(const void *lock) {
    unsigned count = 0;
    for (unsigned i = 0; i < task.lock_count; i++)
        count += task.locks[i].lock == lock;
    return count;
}

static void give_up_one(void) {
    const uint64_t *lock = task.locks[rng_below(&rng, task.lock_count)].lock;
    unsigned left = times_listed(lock) - 1;
    assert_int_equal(held_locks_remove(&task, lock), now.holds[lock - locks] == SHARED);
    assert_int_equal(times_listed(lock), left);
    assert_ptr_equal(held_locks_holder(lock), left ? &task : NULL);
    if (!left)
        now.holds[lock - locks] = NOT_HELD;
}

static bool should_exclude(const struct sample *one, const struct sample *other) {
    for (unsigned i = 0; i < LOCKS; i++)
        if (one->holds[i] + other->holds[i] > EXCLUSIVE)
            return true;
    return false;
}

static void sets_exclude_when_a_common_lock_does(__attribute__((unused)) void **state) {
    unsigned goal = 0, exclusions = 0;
    for (unsigned round = 0; round < ROUNDS; round++) {
        if (round % ROUNDS_PER_GOAL == 0)
            goal = rng_below(&rng, MOST_HELD >> rng_below(&rng, 4));
        if (task.lock_count <= goal)
            take_one();
        else
            give_up_one();
        now.lockset = lockset_of(&task);
        struct sample *earlier = &kept[rng_below(&rng, KEPT_SETS)];
        bool excludes = should_exclude(&now, earlier);
        assert_int_equal(locksets_exclude(now.lockset, earlier->lockset), excludes);
        assert_int_equal(locksets_exclude(earlier->lockset, now.lockset), excludes);
        exclusions += excludes;
        if (rng_one_in(&rng, 8))
            *earlier = now;
    }
    assert_in_range(exclusions, ROUNDS / 10, ROUNDS - ROUNDS / 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(sets_exclude_when_a_common_lock_does)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
