#include "runtime/hooks/promotion.h"

#include "runtime/process.h"

enum { GENERAL_ACCESSES = 1 << 16, GENERAL_VISITS = 16, PROMOTED_VISITS = 128 };

static uint32_t general_accesses;

bool promotion_is_general(void) {
    return plan_has(PLAN_PROMOTE_ALL) && general_accesses < GENERAL_ACCESSES;
}

enum offer promotion_offer(struct thread *self, const struct point *point) {
    uint32_t visits = point->visits;
    bool is_point = point->is_promoted && (visits < PROMOTED_VISITS || !(visits & (visits - 1)));
    if (promotion_is_general()) {
        is_point |= visits < GENERAL_VISITS;
        if (++general_accesses == GENERAL_ACCESSES)
            self->hooks->slice++; // Its cached contexts still ask for full bodies.
    }
    return is_point ? OFFER_TURN : OFFER_QUIET;
}
