// A sort of record that fills its quota of the trace is counted, and leaves the others their room.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "runtime/base/run.h"
#include "runtime/log/trace_writer.h"

struct this_run this_run;

// Writes until a record is dropped, which must be counted as `limit`. Returns how many fitted.
static size_t fill(enum trace_type type, const void *body, size_t size, enum limit limit) {
    const struct channel_state *state = &this_run.channel->state;
    uint64_t reached = state->limits[limit];
    for (size_t count = 0;; count++) {
        uint64_t used = state->trace_used;
        trace_write(type, body, size);
        bool is_dropped = state->trace_used == used;
        assert_int_equal(state->limits[limit], reached + is_dropped);
        if (is_dropped)
            return count;
    }
}

static size_t fill_with_candidates(enum candidate_order order) {
    struct trace_candidate candidate = {.order = order};
    return fill(TRACE_CANDIDATE, &candidate, sizeof candidate, LIMIT_CANDIDATES);
}

static size_t fill_with_bugs(enum bug_kind kind) {
    struct trace_bug bug = {.kind = kind};
    return fill(TRACE_BUG, &bug, sizeof bug, LIMIT_BUGS);
}

static void each_sort_has_its_room_and_its_limit(__attribute__((unused)) void **state) {
    enum { PLENTY = 10000 };
    this_run.channel = aligned_alloc(_Alignof(struct channel), sizeof *this_run.channel);
    assert_non_null(this_run.channel);
    this_run.channel->state = (struct channel_state){0};
    assert_true(fill(TRACE_EVENT, &(struct trace_event){0}, sizeof(struct trace_event),
                     LIMIT_GUIDANCE) > PLENTY);
    assert_true(fill(TRACE_THREAD, &(struct trace_thread){0}, sizeof(struct trace_thread),
                     LIMIT_GUIDANCE) > PLENTY);
    assert_true(fill_with_candidates(ORDER_SYNC) > PLENTY);
    assert_true(fill_with_candidates(ORDER_NONE) > PLENTY);
    assert_int_equal(
        fill(TRACE_DECISION, &(struct decision){0}, sizeof(struct decision), LIMIT_DECISIONS),
        CHANNEL_MAX_DECISIONS);
    assert_true(fill_with_bugs(BUG_RACE) > PLENTY);
    assert_true(fill_with_bugs(BUG_DEADLOCK) > PLENTY);
    assert_true(this_run.channel->state.trace_used <= CHANNEL_TRACE_SIZE);
    free(this_run.channel);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_sort_has_its_room_and_its_limit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
