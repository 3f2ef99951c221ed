#include "fuzzer/search/strategies/strategy.h"

#include "common/format/plan_codec.h"

void proposal_resume(struct proposal *proposal, GBytes *packed) {
    proposal->input = plan_unpack(packed, proposal->plan, NULL);
    proposal->plan->flags &=
        ~(uint32_t)(PLAN_CHECK | PLAN_TRACK_CALLS | PLAN_LIST_SHARED | PLAN_LIST_FAULTS);
}
