#include "fuzzer/search/haste.h"

enum {
    FAILURES_TO_STOP = 2, // More than there were successes. One may be a flaky test's own.
    // Some bugs need many turns of the loop, so the point moves between here and PLAN_LATE_HURRY,
    // and each doubling gets about as much time.
    EARLY_HURRY = 15,
    // Runs that take their whole time get this part of the effort. One may cost its timeout, so the
    // first waits as if there had been one of a few seconds.
    PATIENT_DIVISOR = 4,
    FIRST_PATIENT_EFFORT = 1 << 25,
};

uint8_t haste_choose(struct haste *haste) {
    if (haste->is_useless ||
        (!haste->is_needed && haste->failures >= haste->successes + FAILURES_TO_STOP))
        return 0;
    if (!haste->successes)
        return PLAN_LATE_HURRY;
    if (!haste->is_needed &&
        haste->hurried_effort > PATIENT_DIVISOR * haste->patient_effort + FIRST_PATIENT_EFFORT)
        return 0;
    int doublings = g_bit_nth_lsf(++haste->plans, -1);
    return (uint8_t)MIN(EARLY_HURRY + doublings, PLAN_LATE_HURRY);
}

void haste_observe(struct haste *haste, const struct observation *observation) {
    const struct run *run = observation->run;
    bool was_tried = haste->successes || haste->failures;
    if (!observation->request->plan->hurry_after && was_tried) {
        haste->is_needed = run->outcome == RUN_TIMED_OUT;
        haste->is_useless =
            run->outcome == RUN_EXITED && observation->effort < 2 * haste->last_hurried_effort;
        haste->patient_effort += observation->effort;
    }
    if (!(observation->hold_events & HOLD_HURRIED) || !run_has_finished(run))
        return;
    bool has_worked =
        run->result == RESULT_PASSED && !(observation->hold_events & HOLD_HURRIED_IN_VAIN);
    haste->successes += has_worked;
    haste->failures += !has_worked;
    haste->hurried_effort += observation->effort;
    haste->last_hurried_effort = observation->effort;
}
