// PCT (Burckhardt et al., ASPLOS 2010): threads get random priorities, and at `depth` - 1 random
// steps the running thread drops below all the others.
#include "runtime/process.h"
#include "runtime/schedule/policy/policy.h"

enum { MOST_CHANGES = 32 };

static uint32_t change_at[MOST_CHANGES];
static uint32_t change_count, step;

static void begin(__attribute__((unused)) const struct plan *plan) {
    while (change_count + 1 < process_settings.depth && change_count < MOST_CHANGES)
        change_at[change_count++] = rng_below(&policy_rng, process_settings.length);
}

static void arrive(struct thread *thread) {
    if (!thread->priority) {
        thread->priority = rng_next(&policy_rng) | 1ULL << 63;
        return;
    }
    if (threads_live.count < 2)
        return;
    for (uint32_t i = 0; i < change_count; i++)
        if (change_at[i] == step)
            thread->priority = i + 1;
    step++;
}

static struct thread *pick(__attribute__((unused)) struct thread *self, struct thread *const *ready,
                           unsigned count) {
    return policy_highest(ready, count);
}

const struct policy policy_pct = {.begin = begin, .arrive = arrive, .pick = pick};
