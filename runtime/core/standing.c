#include "runtime/core/standing.h"

#include "runtime/base/mix.h"
#include "runtime/memory/arena.h"

static uint64_t place_of(const struct task *self) {
    return mix(mix(self->key, self->intent.point->key), self->ordinal);
}

const struct decision *standing_expected(const struct standing *standing, const struct task *self) {
    uint64_t place = place_of(self);
    const struct table_slot *last = table_find(&standing->last_next, place);
    const struct table_slot *slot =
        last ? table_find(&standing->decisions, mix(place, last->number)) : NULL;
    return slot ? slot->pointer : NULL;
}

bool standing_note(struct standing *standing, const struct task *self,
                   const struct decision *decision) {
    uint64_t place = place_of(self);
    struct table_slot *last = table_slot(&standing->last_next, place);
    struct table_slot *slot = table_slot(&standing->decisions, mix(place, last->number));
    last->number = decision->next;
    if (!slot->pointer)
        slot->pointer = arena_allocate(sizeof *decision);
    struct decision *kept = slot->pointer;
    if (kept->next == decision->next && kept->flags == decision->flags)
        return true;
    *kept = *decision;
    kept->clock_ns = 0; // A later timeout has a deadline of its own.
    return false;
}
