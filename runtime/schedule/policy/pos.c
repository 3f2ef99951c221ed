// POS (Yuan et al., CAV 2018): each pending operation has a random priority, drawn again whenever
// an operation that conflicts with it is performed. Here a thread keeps its priority, and so the
// turn, at all but one point in `depth`, which bounds the switches of a long run.
#include "runtime/process.h"
#include "runtime/schedule/policy/policy.h"
#include "runtime/schedule/queue.h"

static void arrive(struct thread *thread) {
    if (!thread->priority || rng_one_in(&policy_rng, process_settings.depth))
        thread->priority = rng_next(&policy_rng);
}

static struct thread *pick(__attribute__((unused)) struct thread *self, struct thread *const *ready,
                           unsigned count) {
    struct thread *unstarted = policy_unstarted(ready, count);
    return unstarted ? unstarted : policy_highest(ready, count);
}

static void perform(struct thread *self) {
    const struct intent *done = &self->intent;
    if (process_settings.depth > 1 && !rng_one_in(&policy_rng, process_settings.depth))
        return;
    const struct thread_list *ready = policy_sample(NULL, &queue_ready);
    for (unsigned i = 0; i < ready->count; i++) {
        struct thread *thread = ready->items[i];
        if (thread != self && thread->intent.object == done->object &&
            (thread->intent.operation != OP_READ || done->operation != OP_READ))
            thread->priority = rng_next(&policy_rng);
    }
}

const struct policy policy_pos = {.arrive = arrive, .pick = pick, .perform = perform};
