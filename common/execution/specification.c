#include "common/execution/specification.h"

#include "common/format/hash.h"
#include "common/format/plan_codec.h"
#include "common/format/scenario_text.h"

enum { MOST_ANSWERS = 1 << 19 }; // About 32 MiB.

void specification_clear(struct specification *specification) {
    g_clear_pointer(&specification->answers, g_hash_table_unref);
}

void specification_tidy(struct specification *specification) {
    if (!specification->answers)
        specification->answers = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    if (g_hash_table_size(specification->answers) > MOST_ANSWERS)
        g_hash_table_remove_all(specification->answers);
}

uint64_t order_with(uint64_t order, const struct scenario_call *call) {
    return XXH64(call, sizeof *call, order);
}

const struct answer *specification_find(const struct specification *specification, uint64_t order) {
    return g_hash_table_lookup(specification->answers, GSIZE_TO_POINTER(order));
}

static void keep(struct specification *specification, uint64_t order, unsigned operation,
                 struct answer answer) {
    const struct answer *known = specification_find(specification, order);
    if (!known)
        g_hash_table_insert(specification->answers, GSIZE_TO_POINTER(order),
                            g_memdup2(&answer, sizeof answer));
    else if (known->fate == FATE_RETURNS && answer.fate == FATE_RETURNS)
        specification->is_varying[operation] |= known->result != answer.result;
}

static struct answer answer_of(const struct run *run, unsigned index) {
    const struct call_history *history = run->history;
    if (!history || index >= history->count)
        return (struct answer){.fate = FATE_UNKNOWN};
    if (history->calls[index].returned != CALL_PENDING)
        return (struct answer){FATE_RETURNS, history->calls[index].result};
    return (struct answer){.fate = run_standstill(run) ? FATE_BLOCKS : FATE_UNKNOWN};
}

static void keep_answers(struct specification *specification, const struct scenario *calls,
                         const struct run *run) {
    uint64_t order = 0;
    unsigned index = 0;
    for (; index < calls->count && calls->calls[index].pace != PACE_UNTIL_BLOCKED; index++) {
        struct answer answer = answer_of(run, index);
        order = order_with(order, &calls->calls[index]);
        keep(specification, order, calls->calls[index].operation, answer);
        if (answer.fate != FATE_RETURNS)
            return;
    }
    if (index == calls->count)
        return;
    struct answer all = {.fate = FATE_BLOCKS};
    for (; index < calls->count; index++) {
        order = order_with(order, &calls->calls[index]);
        all.fate = MIN(all.fate, answer_of(run, index).fate);
    }
    keep(specification, order, calls->calls[index - 1].operation, all);
}

bool specification_learn(struct specification *specification, const struct scenario *calls,
                         const struct scenario_operations *operations, const struct plan *like,
                         unsigned variant) {
    struct plan plan;
    plan_init(&plan, variant);
    plan.cpus = like->cpus;
    plan.flags = like->flags & PLAN_HAS_ENDED;
    if (variant) {
        plan.policy = POLICY_RANDOM;
        plan.depth = variant;
        plan.flags |= PLAN_EARLY_TIMERS;
        plan_set_era(&plan, variant == 1 ? MAX(plan_era(like->flags), 1) : 0);
    }
    g_autoptr(GBytes) input = scenario_to_input(calls, operations);
    struct run run;
    if (!specification->run(specification->context,
                            &(struct run_request){.plan = &plan, .input = input}, &run))
        return false;
    specification->runs++;
    keep_answers(specification, calls, &run);
    return true;
}
