#include "checker/prove/nearby.h"

#include "checker/candidates/candidates.h"
#include "common/format/abi.h"
#include "common/format/memory_model.h"
#include "common/format/plan_codec.h"
#include "common/format/rng.h"

enum {
    MAX_SPOTS = 256, // A search of a thousand runs could not try more of them.
    // A race that an edit has moved shows as a candidate again, so every other run tries those. For
    // another kind of bug, a race is only a possible cause.
    CANDIDATE_EVERY_FOR_RACE = 2,
    CANDIDATE_EVERY = 8,
};

struct nearby {
    const struct witness *witness;
    const struct finding *finding;
    struct rng rng;
    unsigned count;
    uint64_t steps;
    GHashTable *functions;    // The function halves of the sites that the bug involved.
    GHashTable *seen;         // The sites in `spots`.
    GArray *spots;            // Of struct plan_spot: where those functions have scheduling points.
    struct candidates *races; // Those within these functions.
};

static void *function_of(uint64_t site) { return GSIZE_TO_POINTER(site & ABI_FUNCTION_HALF); }

static void add_spot(struct nearby *nearby, uint64_t site) {
    if (site && nearby->spots->len < MAX_SPOTS &&
        g_hash_table_add(nearby->seen, GSIZE_TO_POINTER(site)))
        g_array_append_vals(nearby->spots, &(struct plan_spot){.site = site}, 1);
}

struct nearby *nearby_new(const struct witness *witness, const struct finding *finding) {
    struct nearby *nearby = g_new(struct nearby, 1);
    *nearby = (struct nearby){.witness = witness,
                              .finding = finding,
                              .rng = {witness->id},
                              .functions = g_hash_table_new(NULL, NULL),
                              .seen = g_hash_table_new(NULL, NULL),
                              .spots = g_array_new(false, false, sizeof(struct plan_spot)),
                              .races = candidates_new()};
    finding = finding ? finding : &no_finding;
    FOR_EACH_IN (actor, finding->actors) {
        if (!actor_is_origin(actor))
            g_hash_table_add(nearby->functions, function_of(actor->site));
    }
    FOR_EACH_IN (step, finding->story) {
        g_hash_table_add(nearby->functions, function_of(step->site));
    }
    g_hash_table_remove(nearby->functions, NULL);
    return nearby;
}

void nearby_free(struct nearby *nearby) {
    g_hash_table_unref(nearby->functions);
    g_hash_table_unref(nearby->seen);
    g_array_unref(nearby->spots);
    candidates_free(nearby->races);
    g_free(nearby);
}

static bool is_involved(const struct nearby *nearby, uint64_t site) {
    return g_hash_table_contains(nearby->functions, function_of(site));
}

void nearby_observe(struct nearby *nearby, const struct plan *plan, const struct run *run) {
    struct run_request request = {.plan = plan, .input = nearby->witness->input};
    nearby->steps = run->steps;
    struct trace_record record;
    for (struct trace_reader reader = trace_read(run->trace, run->trace_size);
         trace_next(&reader, &record);) {
        const struct trace_event *event = record.body;
        const struct trace_candidate *race = record.body;
        if (record.type == TRACE_EVENT && !event->is_alone && is_involved(nearby, event->site))
            add_spot(nearby, event->site);
        else if (record.type == TRACE_CANDIDATE && is_involved(nearby, race->first.site) &&
                 is_involved(nearby, race->second.site))
            candidates_add(nearby->races, race, &request);
    }
}

static void choose_policy(struct nearby *nearby, struct plan *plan) {
    static const enum plan_policy policies[] = {POLICY_RANDOM, POLICY_POS, POLICY_PCT,
                                                POLICY_SITES};
    plan->policy = policies[rng_below(&nearby->rng, G_N_ELEMENTS(policies))];
    plan->depth = plan->policy == POLICY_PCT ? 2 + rng_below(&nearby->rng, 3)
                                             : 1U << rng_below(&nearby->rng, 4);
    plan->length = (uint32_t)CLAMP(nearby->steps, 1, UINT32_MAX);
    plan->flags |= PLAN_PROMOTE_ALL;
}

static struct plan_spot any_spot(struct nearby *nearby) {
    return g_array_index(nearby->spots, struct plan_spot,
                         rng_below(&nearby->rng, nearby->spots->len));
}

static void aim_at_spots(struct nearby *nearby, struct plan *plan) {
    struct plan_breakpoint meeting = {
        .first = any_spot(nearby), .lead = PLAN_FOREVER, .follow = PLAN_FOREVER, .patience = 4};
    if (!rng_one_in(&nearby->rng, 3))
        meeting.second = any_spot(nearby);
    plan_add_breakpoint(plan, &meeting);
    plan->flags |= PLAN_PROMOTE_ALL;
}

// Makes the race's own accesses meet: in either order, with and then without their callers.
static void aim_at_race(const struct nearby *nearby, unsigned attempt, struct plan *plan) {
    struct plan_breakpoint meeting = race_meeting(nearby->finding, attempt % 2);
    if (attempt / 2 % 2)
        meeting.first.context = meeting.second.context = 0;
    plan->breakpoint_count = 0;
    plan_add_breakpoint(plan, &meeting);
    plan_promote(plan, meeting.first.site);
    plan_promote(plan, meeting.second.site);
}

// Nothing tells which sort of plan fits the edit that was made, so the odds here and above only see
// to it that each comes up often within a hundred runs.
void nearby_next(struct nearby *nearby, struct plan *plan) {
    unsigned attempt = nearby->count++;
    bool is_race = nearby->witness->kind == BUG_RACE;
    g_autoptr(GBytes) input = NULL; // Always the witness's.
    if (attempt % (is_race ? CANDIDATE_EVERY_FOR_RACE : CANDIDATE_EVERY) == 1 &&
        candidates_next(nearby->races, &nearby->rng, plan, &input)) {
        plan->flags |= PLAN_CHECK;
        return;
    }
    plan_copy(plan, &nearby->witness->plan);
    plan->flags |= PLAN_CHECK;
    if (attempt == 0)
        return; // The plan that found it may find it again as it stands.
    plan->seed = rng_next(&nearby->rng);
    if (memory_rarity(plan->memory) && rng_one_in(&nearby->rng, 2))
        plan->memory =
            memory_with_rarity(plan->memory, memory_draw_rarity(&nearby->rng, nearby->steps));
    if (plan_is_branch(plan) && rng_one_in(&nearby->rng, 2)) // An edit may have moved the bug.
        plan_drop_anchor(plan);
    if (rng_one_in(&nearby->rng, 2))
        plan->flags |= PLAN_EARLY_TIMERS;
    if (is_race && nearby->finding && attempt % 4 == 2) {
        aim_at_race(nearby, attempt / 4, plan);
        return;
    }
    if (rng_one_in(&nearby->rng, 4))
        return;

    plan->breakpoint_count = plan->share_count = 0;
    plan->policy = POLICY_RUN_ON;
    if (nearby->spots->len > 0 && rng_one_in(&nearby->rng, 2))
        aim_at_spots(nearby, plan);
    else
        choose_policy(nearby, plan);
}
