#include "runtime/fault.h"

#include <string.h>

#include "common/format/hash.h"
#include "runtime/coverage/context.h"
#include "runtime/process.h"
#include "runtime/report/bug.h"
#include "runtime/report/trace_writer.h"

static struct plan_fault armed[PLAN_MAX_FAULTS];
static unsigned armed_count;
static struct table visits; // By point.

void faults_arm(const struct plan_fault *faults, unsigned count) {
    memcpy(armed, faults, count * sizeof *faults);
    armed_count = count;
}

bool fault_strikes(struct thread *self, const char *call, uint32_t *variant) {
    if (LIKELY(!armed_count && !plan_has(PLAN_LIST_FAULTS)))
        return false;
    uint32_t position = __conzz_thread.position;
    const struct context *context = context_of(position);
    if (!context->key)
        return false; // Not on the program's behalf.
    uint64_t key = hash_roll(hash_roll(context->key, position_site_key(position)), hash_text(call));
    struct trace_fault_point point = {.point = key,
                                      .visit = (uint32_t)table_slot(&visits, key)->number++};
    for (unsigned i = 0; i < armed_count; i++) {
        if (armed[i].point != key || armed[i].visit != point.visit)
            continue;
        point.failed = true;
        if (variant)
            *variant = armed[i].variant;
    }
    bool is_sampled = point.visit < FAULT_VISITS_LISTED || (point.visit & (point.visit - 1)) == 0;
    if (point.failed || (plan_has(PLAN_LIST_FAULTS) && is_sampled && trace_has_room()))
        trace_write_text(TRACE_FAULT_POINT, &point, sizeof point, call, NULL);
    if (point.failed && plan_has(PLAN_DESCRIBE))
        bug_describe_step(self, call, position, NULL, 0);
    return point.failed;
}
