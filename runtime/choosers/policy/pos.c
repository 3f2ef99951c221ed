// POS (Yuan et al., CAV 2018): each pending operation has a random priority, drawn again whenever
// an operation that conflicts with it is performed. Here a thread keeps its priority, and so the
// turn, at all but one point in `depth`, which bounds the switches of a long run.
#include "runtime/choosers/policy/policy.h"
#include "runtime/core/queue.h"

static void arrive(struct task *task) {
    if (!task_policy(task)->priority || rng_one_in(&steering.rng, steering.depth))
        task_policy(task)->priority = rng_next(&steering.rng);
}

static struct task *pick(__attribute__((unused)) struct task *self, struct task *const *ready,
                         unsigned count) {
    struct task *unstarted = policy_unstarted(ready, count);
    return unstarted ? unstarted : policy_highest(ready, count);
}

static void perform(struct task *self) {
    const struct intent *done = &self->intent;
    if (steering.depth > 1 && !rng_one_in(&steering.rng, steering.depth))
        return;
    const struct task_list *ready = policy_sample(NULL, &queue.ready);
    for (unsigned i = 0; i < ready->count; i++) {
        struct task *task = ready->items[i];
        if (task != self && task->intent.object == done->object &&
            (task->intent.operation != OP_READ || done->operation != OP_READ))
            task_policy(task)->priority = rng_next(&steering.rng);
    }
}

const struct policy policy_pos = {.arrive = arrive, .pick = pick, .perform = perform};
