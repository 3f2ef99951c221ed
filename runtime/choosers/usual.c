#include "runtime/choosers/usual.h"

#include "runtime/base/mix.h"
#include "runtime/choosers/idle.h"
#include "runtime/choosers/policy/policy.h"
#include "runtime/core/polling.h"
#include "runtime/core/queue.h"

struct task *usual_longest_waiting(bool must_have_work) {
    struct task *best = NULL;
    for (unsigned i = 0; i < queue.ready.count; i++) {
        struct task *task = queue.ready.items[i];
        if (must_have_work && !task_has_work(task))
            continue;
        if (!best || task->last_ran_step < best->last_ran_step ||
            (task->last_ran_step == best->last_ran_step && task->number < best->number))
            best = task;
    }
    return best;
}

struct task *usual_next(struct task *self, enum offer offer) {
    if (task_has_work(self) && offer != OFFER_FAIR)
        return self;
    idle_until_runnable();
    return usual_longest_waiting(offer != OFFER_FAIR && queue.ready.count > polling.count);
}

unsigned usual_pick(enum choice_kind kind, uint64_t place, const struct options *options) {
    static const unsigned rarities[] = {
#define CHOICE(id, name, rarity) [CHOICE_##id] = (rarity),
#include "common/format/choices.def"
#undef CHOICE
    };
    uint64_t draw = mix(steering.seed, place), rarity = rarities[kind];
    if (!rarity)
        return (unsigned)(draw % options->count);
    return draw % rarity ? 0 : 1 + (unsigned)(draw / rarity % (options->count - 1));
}
