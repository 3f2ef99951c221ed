// Barriers.
#include "runtime/core/clock.h"
#include "runtime/core/wait.h"
#include "runtime/models/libc/interpose.h"
#include "runtime/models/libc/mapping.h"
#include "runtime/models/libc/peers.h"
#include "runtime/models/sync/sleepers.h"
#include "runtime/observers/races/sync.h"
#include "runtime/observers/races/vector_clock.h"

// As pthread_barrier_init lays it out. We count in its fields, so another process can take part.
struct glibc_barrier {
    _Atomic unsigned arrived;
    _Atomic unsigned round;
    unsigned count;
    int is_shared;
};

struct passage {
    struct glibc_barrier *barrier;
    unsigned round;
};

static bool round_is_over(void *state) {
    const struct passage *passage = state;
    return passage->barrier->round != passage->round;
}

// Rounds alternate between the clocks of two words, so that a late leaver learns nothing of the
// next round. Initialising the barrier again keeps them, since a late leaver still needs its own.
static const void *clock_of(const void *barrier, unsigned round) {
    return (const char *)barrier + round % 2 * sizeof(uint64_t);
}

INTERPOSE(int, pthread_barrier_destroy, (pthread_barrier_t * barrier), (barrier)) {
    return ((struct glibc_barrier *)barrier)->arrived ? EBUSY : 0;
}

INTERPOSE(int, pthread_barrier_wait, (pthread_barrier_t * object), (object)) {
    struct glibc_barrier *barrier = (struct glibc_barrier *)object;
    wait_point(self, "pthread_barrier_wait", OP_WAIT, barrier);
    struct passage passage = {barrier, barrier->round};
    sync_release(self, clock_of(barrier, passage.round), EDGE_FORCED);
    bool is_last = ++barrier->arrived >= barrier->count;
    if (is_last) {
        barrier->arrived = 0;
        barrier->round++;
        sleepers_wake(self, barrier, SLEEPERS_ALL, SLEEPERS_ALL);
    } else {
        struct wait wait = {.call = "pthread_barrier_wait",
                            .operation = OP_WAIT,
                            .object = barrier,
                            .state = &passage,
                            .deadline_ns = WAIT_NEVER,
                            .flags = WAIT_NO_POINT};
        if (barrier->is_shared && mapping_is_shared(barrier) && peers_exist()) {
            wait.flags |= WAIT_OUTSIDE;
            wait.is_ready = round_is_over;
        }
        sleepers_wait(self, &wait, SLEEPERS_ALL);
    }
    sync_acquire(self, clock_of(barrier, passage.round), EDGE_FORCED);
    return is_last ? PTHREAD_BARRIER_SERIAL_THREAD : 0;
}
