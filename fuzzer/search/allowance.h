// fuzzer/search/allowance.h: how long the holds of each plan may last (plan_allowance).
//
// A hold that lasts while the others work costs nothing, but one that lasts while they wait for the
// held thread is wasted, and the two can look alike. So what holds add to runs is paid from a part
// of the campaign, and the longer a campaign is, the longer its longest hold.
#pragma once

#include "fuzzer/search/knowledge/observation.h"

// All in units of effort (trace_end).
struct allowance {
    uint64_t longest_run, longest_outside_wait; // Of the runs without holds.
    int64_t usual_credit, extra_credit;
    uint64_t next_extra;
};

struct allowance allowance_initial(void);

// `is_pressing` is for one of the first tries at a candidate that nothing was seen to order.
void allowance_grant(const struct allowance *allowance, bool is_pressing, struct plan *plan);

void allowance_observe(struct allowance *allowance, const struct observation *observation);
