#include "common/execution/linearize.h"

#include <string.h>

#include "common/format/limit.h"
#include "common/format/scenario_text.h"

enum {
    MOST_STEPS = 1 << 20,  // Through answers that are known; a tenth of a second.
    RUNS_FOR_CULPRIT = 64, // Once a result is known to be wrong.
    VARIANTS = 3,          // Of the order that came nearest, before a result counts as wrong.
    // An operation whose wrong results have stood that often does not vary.
    CONFIRMATIONS = 8,
};

enum sought { NO_ORDER, UNDECIDED, AN_ORDER };

struct walk {
    struct specification *specification;
    const struct call_history *history;
    const struct plan *plan;
    unsigned runs_left, steps_left;
    uint32_t horizon; // What calls return after this is not checked, and they may be left out.

    // Those that returned, by when; and those that did not.
    const struct past_call *done[SCENARIO_MOST_CALLS], *pending[LANE_COUNT];
    unsigned done_count, pending_count;
    bool is_placed[SCENARIO_MOST_CALLS];
    // Mostly the order of the returns will do, or else one that moves only the calls that have not
    // fitted there. Those are tried first.
    bool is_misfit[SCENARIO_MOST_CALLS], moves_only_misfits;
    struct scenario order;

    uint32_t farthest;       // The latest return that an order was stuck before,
    struct scenario nearest; // and that order, with the call that did not fit.
};

static struct scenario_call paced(const struct past_call *call, enum pace pace) {
    struct scenario_call copy = call->made->call;
    copy.pace = pace;
    return copy;
}

static bool learn(struct walk *walk, const struct scenario *calls, unsigned variant) {
    if (!walk->runs_left)
        return false;
    walk->runs_left--;
    return specification_learn(walk->specification, calls, &walk->history->operations, walk->plan,
                               variant);
}

// Of the walk's order, whose name is `key`. A run goes on with the likeliest rest: the other calls
// in the order of their returns.
static struct answer ask(struct walk *walk, uint64_t key) {
    const struct answer *known = specification_find(walk->specification, key);
    unsigned count = walk->order.count;
    for (unsigned i = 0; !known && i < walk->done_count; i++)
        if (!walk->is_placed[i])
            walk->order.calls[walk->order.count++] = paced(walk->done[i], PACE_IN_TURN);
    if (!known && learn(walk, &walk->order, 0))
        known = specification_find(walk->specification, key);
    walk->order.count = count;
    return known ? *known : (struct answer){.fate = FATE_UNKNOWN};
}

// Tries the pending calls that `used` lacks, in every order, for as long as all block.
static enum sought place_pending(struct walk *walk, uint64_t key, unsigned used) {
    if (used + 1 == 1U << walk->pending_count)
        return AN_ORDER;
    enum sought best = NO_ORDER;
    for (unsigned i = 0; i < walk->pending_count && best == NO_ORDER; i++) {
        if (used >> i & 1)
            continue;
        struct scenario_call call = paced(walk->pending[i], PACE_UNTIL_BLOCKED);
        uint64_t longer = order_with(key, &call);
        walk->order.calls[walk->order.count++] = call;
        enum fate fate = ask(walk, longer).fate;
        if (fate != FATE_RETURNS)
            best = fate == FATE_BLOCKS ? place_pending(walk, longer, used | 1U << i) : UNDECIDED;
        walk->order.count--;
    }
    return best;
}

static bool fits(const struct walk *walk, const struct past_call *call, struct answer answer) {
    return answer.fate == FATE_RETURNS &&
           (answer.result == call->result || answer.result == SCENARIO_ANY ||
            call->result == SCENARIO_ANY || call->returned > walk->horizon ||
            walk->specification->is_varying[call->made->call.operation]);
}

static void note_misfit(struct walk *walk, unsigned index) {
    walk->is_misfit[index] = true;
    if (walk->done[index]->returned <= walk->farthest)
        return;
    walk->farthest = walk->done[index]->returned;
    scenario_copy(&walk->nearest, &walk->order);
}

// `first` is the earliest to return of the calls that may not be in the order yet.
static enum sought extend(struct walk *walk, uint64_t key, unsigned first) {
    while (first < walk->done_count && walk->is_placed[first])
        first++;
    if (first == walk->done_count || walk->done[first]->returned > walk->horizon)
        return place_pending(walk, key, 0);
    if (!walk->steps_left)
        return UNDECIDED;
    walk->steps_left--;
    uint32_t due = walk->done[first]->returned;
    enum sought best = NO_ORDER;
    for (unsigned i = first; i < walk->done_count && best == NO_ORDER; i++) {
        if (walk->is_placed[i] || walk->done[i]->began > due ||
            (walk->moves_only_misfits && i != first && !walk->is_misfit[i] &&
             !walk->is_misfit[first]))
            continue;
        struct scenario_call call = paced(walk->done[i], PACE_IN_TURN);
        uint64_t longer = order_with(key, &call);
        walk->order.calls[walk->order.count++] = call;
        walk->is_placed[i] = true;
        struct answer answer = ask(walk, longer);
        if (answer.fate == FATE_UNKNOWN) {
            best = UNDECIDED;
        } else if (fits(walk, walk->done[i], answer)) {
            best = extend(walk, longer, first);
        } else if (i == first) {
            note_misfit(walk, i);
        }
        walk->is_placed[i] = false;
        walk->order.count--;
    }
    return best;
}

static enum sought seek(struct walk *walk, uint32_t horizon) {
    walk->horizon = horizon;
    walk->farthest = walk->nearest.count = walk->order.count = 0;
    walk->moves_only_misfits = true;
    enum sought found = extend(walk, 0, 0);
    walk->moves_only_misfits = false;
    found = found == NO_ORDER ? extend(walk, 0, 0) : found;
    limit_count(LIMIT_ORDERS, found == UNDECIDED && (!walk->runs_left || !walk->steps_left));
    return found;
}

static void add_done(struct walk *walk, const struct past_call *call) {
    unsigned place = walk->done_count++;
    for (; place > 0 && walk->done[place - 1]->returned > call->returned; place--)
        walk->done[place] = walk->done[place - 1];
    walk->done[place] = call;
}

static void begin(struct walk *walk, struct specification *specification,
                  const struct call_history *history, const struct plan *plan, unsigned most_runs) {
    specification_tidy(specification);
    walk->specification = specification;
    walk->history = history;
    walk->plan = plan;
    walk->runs_left = most_runs;
    walk->steps_left = MOST_STEPS;
    walk->done_count = walk->pending_count = 0;
    memset(walk->is_placed, 0, sizeof walk->is_placed);
    memset(walk->is_misfit, 0, sizeof walk->is_misfit);
    for (const struct past_call *call = history->calls; call < history->calls + history->count;
         call++) {
        if (call->returned == CALL_PENDING && walk->pending_count < LANE_COUNT)
            walk->pending[walk->pending_count++] = call;
        else if (call->result != SCENARIO_NO_EFFECT && !call->may_have_met_fault)
            add_done(walk, call);
    }
}

// Calls that never overlap are a sequential order themselves.
static bool needs_explaining(const struct call_history *history) {
    bool has_overlap = false, has_result = false;
    for (unsigned i = 0; i < history->count; i++) {
        const struct past_call *call = &history->calls[i];
        if (call->returned == CALL_PENDING || call->may_have_met_fault)
            return false;
        has_overlap |= i > 0 && call->began < call[-1].returned;
        has_result |= call->result != SCENARIO_ANY && call->result != SCENARIO_NO_EFFECT;
    }
    return has_overlap && has_result;
}

// A call that returns late may have kept the whole search from getting past an earlier one, so the
// beginnings of the history are tried from there on. NULL if that cannot be settled.
static const struct past_call *find_first_unexplained(struct walk *walk) {
    uint32_t explained_before = walk->farthest;
    for (unsigned i = 0; i < walk->done_count; i++) {
        if (walk->done[i]->returned < explained_before)
            continue;
        enum sought found = seek(walk, walk->done[i]->returned);
        if (found != AN_ORDER)
            return found == NO_ORDER ? walk->done[i] : NULL;
    }
    return NULL;
}

// A result that depends on the time, or on a thread of the library's own, is not a wrong one.
// Returns false if the variants could not be run.
static bool look_for_variation(struct walk *walk, unsigned operation) {
    unsigned *confirmed = &walk->specification->confirmed[operation];
    walk->runs_left += VARIANTS;
    for (unsigned variant = 1; variant <= VARIANTS && *confirmed < CONFIRMATIONS; variant++)
        if (!learn(walk, &walk->nearest, variant))
            return false;
    *confirmed += *confirmed < CONFIRMATIONS;
    limit_count(LIMIT_VARYING_RESULTS, walk->specification->is_varying[operation]);
    return true;
}

const struct past_call *linearize_find_culprit(struct specification *specification,
                                               const struct call_history *history,
                                               const struct plan *plan, unsigned most_runs) {
    if (!needs_explaining(history))
        return NULL;
    struct walk walk;
    begin(&walk, specification, history, plan, most_runs);
    if (seek(&walk, CALL_PENDING) != NO_ORDER)
        return NULL;
    walk.runs_left += RUNS_FOR_CULPRIT;
    const struct past_call *culprit = find_first_unexplained(&walk);
    return culprit && look_for_variation(&walk, culprit->made->call.operation) &&
                   seek(&walk, culprit->returned) == NO_ORDER
               ? culprit
               : NULL;
}

bool linearize_explains_waits(struct specification *specification,
                              const struct call_history *history, const struct plan *plan,
                              unsigned most_runs) {
    struct walk walk;
    begin(&walk, specification, history, plan, most_runs);
    if (!walk.pending_count)
        return false;
    if (seek(&walk, CALL_PENDING) != NO_ORDER)
        return true;
    // If even the calls that returned have no order, a pending one may have done part of its work.
    walk.pending_count = 0;
    return seek(&walk, CALL_PENDING) != AN_ORDER;
}
