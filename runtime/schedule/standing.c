#include "runtime/schedule/standing.h"

#include "runtime/base/arena.h"
#include "runtime/base/mix.h"

static struct table by_place; // Of struct decision.

static uint64_t place_of(uint64_t thread, uint64_t point, uint16_t turn) {
    return mix(mix(thread, point), turn);
}

bool standing_covers(struct decision *decision) {
    struct table_slot *slot =
        table_slot(&by_place, place_of(decision->thread, decision->point, decision->turn));
    if (!slot->pointer)
        slot->pointer = arena_allocate(sizeof *decision);
    struct decision *standing = slot->pointer;
    decision->flags |= DECISION_STANDS;
    if (standing->next == decision->next && standing->flags == decision->flags)
        return true;
    *standing = *decision;
    return false;
}

struct thread *standing_next(const struct thread *self) {
    const struct table_slot *slot =
        table_find(&by_place, place_of(self->key, self->intent.point->key, self->turn));
    return slot ? thread_by_key(((const struct decision *)slot->pointer)->next) : NULL;
}
