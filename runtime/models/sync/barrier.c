// Barriers.
#include "runtime/choosers/script/moves.h"
#include "runtime/core/clock.h"
#include "runtime/core/wait.h"
#include "runtime/models/libc/interpose.h"
#include "runtime/models/libc/peers.h"
#include "runtime/models/sync/layout.h"
#include "runtime/models/sync/lock_rules.h"
#include "runtime/models/sync/sleepers.h"
#include "runtime/observers/races/sync.h"
#include "runtime/observers/races/vector_clock.h"
#include "runtime/processes/shared_memory.h"
#include "runtime/program/context.h"

// We count in the barrier itself, so that another process can take part.
enum counter { ARRIVED, ROUND };

static _Atomic uint32_t *counter_of(pthread_barrier_t *barrier, enum counter counter) {
    return (_Atomic uint32_t *)barrier + layouts.barrier_spare_words[counter];
}

struct passage {
    pthread_barrier_t *barrier;
    unsigned round;
};

static bool round_is_over(void *state) {
    const struct passage *passage = state;
    return *counter_of(passage->barrier, ROUND) != passage->round;
}

// Rounds alternate between the clocks of two words, so that a late leaver learns nothing of the
// next round. Initialising the barrier again keeps them, since a late leaver still needs its own.
static const void *clock_of(const void *barrier, unsigned round) {
    return (const char *)barrier + round % 2 * sizeof(uint64_t);
}

INTERPOSE(int, pthread_barrier_init,
          (pthread_barrier_t *restrict barrier, const pthread_barrierattr_t *restrict attributes,
           unsigned count),
          (barrier, attributes, count)) {
    wait_point_remaking(self, "pthread_barrier_init", barrier);
    return REAL(pthread_barrier_init)(barrier, attributes, count);
}

INTERPOSE(int, pthread_barrier_destroy, (pthread_barrier_t * barrier), (barrier)) {
    wait_point_remaking(self, "pthread_barrier_destroy", barrier);
    if (*counter_of(barrier, ARRIVED))
        lock_rules_check_waiters(self, barrier);
    return *counter_of(barrier, ARRIVED) ? EBUSY : 0;
}

static void describe_arrival(bool is_last) {
    bool is_blind = position_site(__conzz_thread.position)->failure_order & ABI_IGNORES_RESULT;
    moves_flag_last((is_blind ? MOVE_JOINS_ROUND : 0U) | (is_last ? MOVE_ENDS_ROUND : 0U));
}

INTERPOSE(int, pthread_barrier_wait, (pthread_barrier_t * barrier), (barrier)) {
    wait_point_using(self, "pthread_barrier_wait", OP_WAIT, barrier, barrier);
    struct passage passage = {barrier, *counter_of(barrier, ROUND)};
    sync_release(self, clock_of(barrier, passage.round), EDGE_FORCED);
    bool is_last = ++*counter_of(barrier, ARRIVED) >= layout_read(barrier, layouts.barrier_count);
    if (UNLIKELY(moves.is_listing))
        describe_arrival(is_last);
    if (is_last) {
        *counter_of(barrier, ARRIVED) = 0;
        ++*counter_of(barrier, ROUND);
        sleepers_wake(self, barrier, SLEEPERS_ALL, SLEEPERS_ALL);
    } else {
        struct wait wait = {.call = "pthread_barrier_wait",
                            .operation = OP_WAIT,
                            .object = barrier,
                            .state = &passage,
                            .deadline_ns = WAIT_NEVER,
                            .flags = WAIT_NO_POINT};
        if (layout_read(barrier, layouts.barrier_is_shared) && shared_memory_find(barrier) &&
            peers_exist()) {
            wait.flags |= WAIT_FOR_PEERS;
            wait.is_ready = round_is_over;
        }
        sleepers_wait(self, &wait, SLEEPERS_ALL);
    }
    sync_acquire(self, clock_of(barrier, passage.round), EDGE_FORCED);
    return is_last ? PTHREAD_BARRIER_SERIAL_THREAD : 0;
}
