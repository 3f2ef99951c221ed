#include "checker/candidates/candidates.h"

#include "checker/candidates/sweep.h"
#include "common/base/json_fields.h"
#include "common/format/hash.h"
#include "common/format/plan_codec.h"
#include "common/format/trace_reader.h"

enum {
    MOST_CANDIDATES = 1 << 16, // About 50 MB. Past it, only the likely ones are taken.

    // These keep to the run as it was seen, and so have the best chance.
    UNTRIED_TRIES = 2,
    // A likely race also gets a meeting under a new seed before it waits behind the others.
    PRESSING_TRIES = UNTRIED_TRIES + 1,

    // Holds disturb each other, so runs are shared only as the queue grows, and by only so many.
    CANDIDATES_PER_BATCH_MEMBER = 8,
    LARGEST_BATCH = 24,
    // A sweep holds at random visits, so it pays only when there are too many to aim at singly.
    FEWEST_TO_SWEEP = 24,

    // A longer run is dear, and switching at each of its accesses makes a witness slow to shrink.
    MOST_FINE_STEPS = 2000,
    // Of the plan that showed the candidate: some may have led there, and all of them slow the run.
    INHERITED_BREAKPOINTS = 16,
    // A race whose proofs never repeat must stop taking runs at some point.
    UNSTEADY_PROOFS = 4,
    // Skips of up to 512 visits, each scale as likely. hold_late_visit() reaches the rest.
    SKIP_DOUBLINGS = 10,
    // The partner may come only at a later visit, but each hold in vain lengthens the run.
    HOLDS_PER_TRY = 4,
    STEPS_BEFORE_LOCK =
        16, // Of all threads: a try from a snapshot starts before any lock is taken.
    WORK_AFTER_HOLD = 8192, // And ends soon after its hold.
};

// One for each id that a race would have: a pair of lines at fault, whatever helpers they call.
struct candidate {
    struct sweep_member member; // First, so that a member is its candidate.
    struct trace_candidate seen;
    GBytes *run; // The plan and input that showed it, packed. NULL once it is proven.
    enum candidate_order best_order;
    enum candidate_urgency urgency;
    GList link;     // In the queue of its urgency.
    char *files[2]; // Of the two accesses; NULL for one that no run showed.
    uint32_t lines[2];
    unsigned tries;
    unsigned proofs;
    bool is_from_survey; // As `run`,
    uint8_t hurry_after; // and so is this.
    bool is_stale;       // `seen` has been tried, so the next one seen replaces it.
};

struct candidates {
    GHashTable *by_id;
    GQueue queues[CANDIDATES_PRESSING + 1];
    size_t sought_again; // How many in the queues have a proof.
    uint32_t most_steps; // Of any run.
    bool has_long_runs;
    bool was_sweep, has_proven; // Of the last attempt.
    bool was_close;             // Of the last sweep.
};

static void candidate_free(void *pointer) {
    struct candidate *candidate = pointer;
    g_clear_pointer(&candidate->run, g_bytes_unref);
    g_free(candidate->files[0]);
    g_free(candidate->files[1]);
    g_free(candidate);
}

struct candidates *candidates_new(void) {
    struct candidates *candidates = g_new0(struct candidates, 1);
    candidates->by_id = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, candidate_free);
    return candidates;
}

void candidates_free(struct candidates *candidates) {
    g_hash_table_unref(candidates->by_id);
    g_free(candidates);
}

static void enqueue(struct candidates *candidates, struct candidate *candidate) {
    if (candidate->urgency != CANDIDATES_NONE)
        g_queue_unlink(&candidates->queues[candidate->urgency], &candidate->link);
    if (!candidate->run)
        candidate->urgency = CANDIDATES_NONE;
    else if (candidate->proofs)
        candidate->urgency = CANDIDATES_TRIED;
    else if (candidate->best_order != ORDER_SYNC && candidate->tries < PRESSING_TRIES)
        candidate->urgency = CANDIDATES_PRESSING;
    else
        candidate->urgency =
            candidate->tries < UNTRIED_TRIES ? CANDIDATES_UNTRIED : CANDIDATES_TRIED;
    if (candidate->urgency != CANDIDATES_NONE)
        g_queue_push_tail_link(&candidates->queues[candidate->urgency], &candidate->link);
}

static struct candidate *insert(struct candidates *candidates, uint64_t id) {
    struct candidate *candidate = g_new0(struct candidate, 1);
    candidate->seen.id = id;
    candidate->best_order = ORDER_SYNC;
    candidate->member.seen = &candidate->seen;
    candidate->link.data = candidate;
    g_hash_table_insert(candidates->by_id, &candidate->seen.id, candidate);
    return candidate;
}

static uint64_t lot_of(const struct trace_candidate *seen, unsigned tries) {
    return hash_roll(hash_roll(seen->first.context, seen->second.context), tries);
}

// Only some callers of two lines may be able to meet. So once the first pair has had its tries,
// all pairs of contexts draw lots for each further try.
static bool is_next_to_try(const struct candidate *candidate, const struct trace_candidate *seen) {
    if (seen->order != candidate->best_order || candidate->tries < UNTRIED_TRIES)
        return false;
    return candidate->is_stale ||
           lot_of(seen, candidate->tries) < lot_of(&candidate->seen, candidate->tries);
}

// `*packed` caches the run, which many of its candidates share.
static bool take_seen(struct candidates *candidates, const struct trace_candidate *seen,
                      const struct run_request *request, GBytes **packed) {
    struct candidate *candidate = g_hash_table_lookup(candidates->by_id, &seen->id);
    bool is_new = !candidate;
    if (is_new && seen->order == ORDER_SYNC &&
        limit_is_reached(LIMIT_CANDIDATES, g_hash_table_size(candidates->by_id), MOST_CANDIDATES))
        return false;
    if (is_new)
        candidate = insert(candidates, seen->id);
    else if (!candidate->run)
        return false;
    bool is_better = seen->order < candidate->best_order;
    // The first tries are cheaper from a survey's trunk, or in a run that is hurried sooner.
    const struct plan *plan = request->plan;
    bool is_sooner = plan->hurry_after && plan->hurry_after < candidate->hurry_after;
    bool is_handier = (plan_is_survey(plan) || is_sooner) && !candidate->tries &&
                      seen->order == candidate->best_order;
    if (!is_new && !is_better && !is_handier && !is_next_to_try(candidate, seen))
        return false;
    if (!*packed)
        *packed = plan_pack(request->plan, request->input);
    g_clear_pointer(&candidate->run, g_bytes_unref);
    candidate->run = g_bytes_ref(*packed);
    candidate->seen = *seen;
    candidate->is_stale = false;
    candidate->is_from_survey = plan_is_survey(plan);
    candidate->hurry_after = plan->hurry_after;
    if (is_new || is_better) {
        candidate->best_order = seen->order;
        candidate->tries = candidate->member.sweeps = 0;
        enqueue(candidates, candidate);
    }
    return is_new || is_better;
}

bool candidates_add(struct candidates *candidates, const struct trace_candidate *candidate,
                    const struct run_request *request) {
    g_autoptr(GBytes) packed = NULL;
    return take_seen(candidates, candidate, request, &packed);
}

static void locate(struct candidates *candidates, const struct trace_record *record) {
    const struct trace_candidate *seen = record->body;
    struct candidate *candidate = g_hash_table_lookup(candidates->by_id, &seen->id);
    for (unsigned side = 0; side < 2; side++) {
        g_free(candidate->files[side]);
        candidate->files[side] = g_strdup(trace_text(record, side));
        candidate->lines[side] = side ? seen->second.line : seen->first.line;
    }
}

// A proof from a run that the outside had a hand in may not replay, so it is sought again, though
// after the candidates that have none.
static void take_proof(struct candidates *candidates, uint64_t id, bool repeats) {
    struct candidate *candidate = g_hash_table_lookup(candidates->by_id, &id);
    if (!candidate)
        candidate = insert(candidates, id);
    if (!candidate->run)
        return;
    if (candidate->proofs++ == 0) {
        candidates->has_proven = true;
        candidates->sought_again++;
    }
    if (repeats || candidate->proofs == UNSTEADY_PROOFS) {
        g_clear_pointer(&candidate->run, g_bytes_unref);
        candidates->sought_again--;
    }
    enqueue(candidates, candidate);
}

static GBytes *pack_coarsely(const struct run_request *request) {
    struct plan plan;
    plan_copy(&plan, request->plan);
    plan.flags &= ~(uint32_t)PLAN_PROMOTE_ALL;
    return plan_pack(&plan, request->input);
}

bool candidates_observe(struct candidates *candidates, const struct run_request *request,
                        const struct run *run) {
    bool repeats = !run->is_loose && !run->outside_waits;
    // Switching at every access of a large program would make long witnesses, slowly.
    bool is_too_fine = (request->plan->flags & PLAN_PROMOTE_ALL) &&
                       run->steps > run->anchor.steps + MOST_FINE_STEPS;
    bool has_news = false;
    candidates->most_steps = MAX(candidates->most_steps, (uint32_t)MIN(run->steps, INT32_MAX));
    candidates->has_long_runs |= run->steps > MOST_FINE_STEPS || !repeats;
    g_autoptr(GBytes) packed = NULL;
    struct trace_record record;
    for (struct trace_reader reader = trace_read(run->trace, run->trace_size);
         trace_next(&reader, &record);) {
        if (record.type == TRACE_CANDIDATE && request->plan->policy != POLICY_REPLAY) {
            struct trace_candidate seen = *(const struct trace_candidate *)record.body;
            if (seen.follows_signal && run_ends_badly(run))
                continue;
            if (is_too_fine && !packed)
                packed = pack_coarsely(request);
            if (is_too_fine || !repeats) // The next run will count its steps differently.
                seen.first.step = 0;
            if (take_seen(candidates, &seen, request, &packed)) {
                locate(candidates, &record);
                has_news = true;
            }
        } else if (record.type == TRACE_BUG) {
            const struct trace_bug *bug = record.body;
            if (bug->kind == BUG_RACE)
                take_proof(candidates, bug->id, repeats);
        }
    }
    return has_news;
}

enum candidate_urgency candidates_urgency(const struct candidates *candidates) {
    enum candidate_urgency urgency = CANDIDATES_PRESSING;
    while (urgency != CANDIDATES_NONE && !candidates->queues[urgency].length)
        urgency--;
    return urgency;
}

static struct plan_spot spot_in_context(const struct trace_access *access) {
    return (struct plan_spot){.site = access->site, .context = access->context};
}

// The run is the same up to the hold, so the very access that was seen can be named.
static struct plan_spot spot_as_seen(const struct trace_candidate *seen) {
    struct plan_spot spot = spot_in_context(&seen->first);
    spot.thread = seen->first.thread;
    spot.address = seen->address;
    spot.from_step = seen->first.step;
    return spot;
}

static uint16_t hold_flags(const struct trace_candidate *seen) {
    return BREAKPOINT_UNHURRIED | (seen->order == ORDER_NONE ? BREAKPOINT_PRESSING : 0);
}

// Holds the earlier access while the others run as far as they can. In a check run that proves
// every race with it at once.
static void hold_first(const struct trace_candidate *seen, struct plan *plan) {
    plan->flags |= PLAN_CHECK;
    plan_add_breakpoint(plan, &(struct plan_breakpoint){.first = spot_as_seen(seen),
                                                        .patience = 1,
                                                        .flags = hold_flags(seen)});
}

// The earlier access is inside a lock that the other thread takes on its way. So its thread waits
// before that lock until the later access is parked, and then runs into it.
// The lock and the access may each have been a step, and `slack` more may lie between them.
static void hold_before_lock(const struct trace_candidate *seen, uint32_t slack,
                             struct plan *plan) {
    struct plan_spot lock = {.site = seen->first.lock_site,
                             .context = seen->first.lock_context,
                             .thread = seen->first.thread,
                             .from_step = seen->first.step - MIN(seen->first.step, 2 + slack)};
    struct plan_spot later = spot_in_context(&seen->second);
    later.thread = seen->second.thread;
    plan->flags |= PLAN_CHECK;
    plan_add_breakpoint(
        plan, &(struct plan_breakpoint){.first = lock,
                                        .second = later,
                                        .lead = PLAN_FOREVER,
                                        .patience = 2, // Outlasts a hold of one side in vain.

                                        .flags = hold_flags(seen)});
}

// Whichever comes first waits for the other. A free meets any access to its block, and goes first.
static void arrange_meeting(const struct trace_candidate *seen, uint32_t skip, struct plan *plan) {
    bool has_free = seen->second.operation == OP_FREE;
    struct plan_breakpoint meeting = {.first = spot_in_context(&seen->second),
                                      .second = spot_in_context(&seen->first),
                                      .lead = 1,
                                      .follow = 1,
                                      .patience = HOLDS_PER_TRY,
                                      .flags = BREAKPOINT_UNHURRIED |
                                               (has_free ? 0 : BREAKPOINT_SAME_OBJECT)};
    meeting.second.skip = skip;
    if (has_free)
        plan->flags |= PLAN_CHECK;
    plan_add_breakpoint(plan, &meeting);
}

static void reseed(struct rng *rng, struct plan *plan) {
    plan->seed = rng_next(rng);
    if (rng_one_in(rng, 2))
        plan->breakpoint_count = 0;
}

static uint32_t random_skip(struct rng *rng) {
    return rng_below(rng, 1U << rng_below(rng, SKIP_DOUBLINGS));
}

// A meeting spends its patience on the first visits of one side. This reaches any visit of a run.
static void hold_late_visit(const struct trace_candidate *seen, uint32_t steps, struct rng *rng,
                            struct plan *plan) {
    struct plan_spot spot = spot_in_context(&seen->first);
    unsigned halvings = rng_below(rng, 1 + rng_below(rng, g_bit_storage(steps))); // Mostly few.
    spot.skip = rng_below(rng, (steps >> halvings) + 1);
    plan->flags |= PLAN_CHECK;
    plan_add_breakpoint(plan, &(struct plan_breakpoint){.first = spot,
                                                        .patience = HOLDS_PER_TRY,
                                                        .flags = BREAKPOINT_UNHURRIED});
}

// The first tries take the styles in order: 0 and 1 keep to the run as it was seen, and 2 arranges
// a meeting under a new seed. Later tries draw among those and 3, which aims at later visits.
static void aim(const struct candidates *candidates, const struct candidate *candidate,
                struct rng *rng, struct plan *plan) {
    const struct trace_candidate *seen = &candidate->seen;
    bool is_locked = seen->first.lock_site != 0;
    bool lock_comes_first = is_locked && seen->order == ORDER_SYNC;
    unsigned style = candidate->tries < PRESSING_TRIES ? candidate->tries : rng_below(rng, 4);
    if (style == 1 && seen->order == ORDER_WEAK) {
        plan->flags |= PLAN_CHECK | PLAN_TRACK_CALLS;
    } else if (style == lock_comes_first) {
        hold_first(seen, plan);
    } else if (style < 2 && is_locked) {
        hold_before_lock(seen, candidate->tries < PRESSING_TRIES ? 0 : random_skip(rng), plan);
    } else if (style == 3 && rng_one_in(rng, 2)) {
        reseed(rng, plan);
        hold_late_visit(seen, candidates->most_steps, rng, plan);
    } else {
        if (style > 1)
            reseed(rng, plan);
        arrange_meeting(seen, style == 3 ? random_skip(rng) : 0, plan);
    }
}

static void note_try(struct candidates *candidates, struct candidate *candidate) {
    candidate->tries++;
    candidate->is_stale = candidate->tries >= UNTRIED_TRIES;
    enqueue(candidates, candidate);
}

// Up to its hold, a try repeats the survey that showed the candidate.
static void anchor_at(const struct trace_access *access, struct plan *plan) {
    uint32_t lead = access->lock_site ? STEPS_BEFORE_LOCK : 1;
    plan->anchor.step = access->run_step - MIN(access->run_step, lead);
    plan->anchor.window = WORK_AFTER_HOLD;
}

// Most candidates of a large program are false, so they share runs.
static void add_batch(struct candidates *candidates, enum candidate_urgency urgency,
                      struct rng *rng, struct plan *plan) {
    GQueue *queue = &candidates->queues[urgency];
    unsigned size = MIN(queue->length / CANDIDATES_PER_BATCH_MEMBER, (unsigned)LARGEST_BATCH);
    for (GList *next = queue->head; next && size; size--) {
        struct candidate *candidate = next->data;
        next = next->next;
        uint32_t skip = candidate->tries ? random_skip(rng) : 0;
        arrange_meeting(&candidate->seen, skip, plan);
        if (urgency != CANDIDATES_PRESSING) // Those each get a run of their own too.
            note_try(candidates, candidate);
    }
}

static GBytes *resume(const struct candidate *candidate, struct plan *plan) {
    GBytes *input = plan_unpack(candidate->run, plan, NULL);
    plan->flags &= ~(uint32_t)(PLAN_TRACK_CALLS | PLAN_LIST_SHARED | PLAN_LIST_FAULTS);
    for (uint32_t i = 0; i < plan->breakpoint_count; i++) // They were for other candidates.
        plan->breakpoints[i].flags &= (uint16_t)~BREAKPOINT_PRESSING;
    return input;
}

// Whether a few likely races wait for their first tries, which start from snapshots.
static bool has_cheap_tries(const struct candidates *candidates) {
    const GQueue *pressing = &candidates->queues[CANDIDATES_PRESSING];
    const struct candidate *next = pressing->head ? pressing->head->data : NULL;
    return next && pressing->length < FEWEST_TO_SWEEP && next->is_from_survey &&
           next->tries < UNTRIED_TRIES;
}

// Where runs are dear and candidates many, every other attempt is a sweep, and so is each after a
// sweep that proved something.
static bool is_time_to_sweep(struct candidates *candidates) {
    candidates->was_sweep = candidates->has_long_runs && !has_cheap_tries(candidates) &&
                            candidates_unproven(candidates) >= FEWEST_TO_SWEEP &&
                            (!candidates->was_sweep || candidates->has_proven);
    candidates->has_proven = false;
    return candidates->was_sweep;
}

static void list_owed_closely(const struct candidates *candidates, GPtrArray *members) {
    for (const GList *link = candidates->queues[CANDIDATES_TRIED].head; link; link = link->next) {
        struct candidate *candidate = link->data;
        if (!candidate->proofs && sweep_is_owed_closely(&candidate->member))
            g_ptr_array_add(members, candidate);
    }
}

// Every other sweep is a close one, while any is owed.
static GBytes *sweep(struct candidates *candidates, struct rng *rng, struct plan *plan) {
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    if (!candidates->was_close)
        list_owed_closely(candidates, members);
    candidates->was_close = members->len > 0;
    if (candidates->was_close) {
        sweep_rank_closely(members);
        GBytes *input = resume(members->pdata[0], plan);
        sweep_plan_closely(members, rng, plan);
        return input;
    }
    for (unsigned urgency = CANDIDATES_TRIED; urgency <= CANDIDATES_PRESSING; urgency++)
        for (const GList *link = candidates->queues[urgency].head; link; link = link->next)
            g_ptr_array_add(members, link->data);
    sweep_rank(members, rng);
    GBytes *input = resume(members->pdata[0], plan);
    sweep_plan(members, rng, plan);
    return input;
}

bool candidates_next(struct candidates *candidates, struct rng *rng, struct plan *plan,
                     GBytes **input) {
    enum candidate_urgency urgency = candidates_urgency(candidates);
    if (urgency == CANDIDATES_NONE)
        return false;
    if (is_time_to_sweep(candidates)) {
        *input = sweep(candidates, rng, plan);
        return true;
    }
    struct candidate *candidate = g_queue_peek_head(&candidates->queues[urgency]);
    *input = resume(candidate, plan);
    if (plan->breakpoint_count > PLAN_MAX_BREAKPOINTS - LARGEST_BATCH - 1 ||
        (candidate->tries >= PRESSING_TRIES && plan->breakpoint_count > INHERITED_BREAKPOINTS))
        plan->breakpoint_count = INHERITED_BREAKPOINTS;
    plan->flags &= ~(uint32_t)PLAN_CHECK;
    aim(candidates, candidate, rng, plan);
    bool is_exact = urgency == CANDIDATES_PRESSING && candidate->tries < UNTRIED_TRIES;
    if (plan_is_survey(plan) && is_exact &&
        candidate->seen.first.run_step) // Else no point is before it.
        anchor_at(&candidate->seen.first, plan);
    else if (plan_is_survey(plan) || candidate->tries >= PRESSING_TRIES)
        plan_drop_anchor(plan);
    note_try(candidates, candidate);
    if (!is_exact && !plan_is_branch(plan))
        add_batch(candidates, urgency, rng, plan);
    return true;
}

size_t candidates_unproven(const struct candidates *candidates) {
    size_t count = 0;
    for (unsigned urgency = CANDIDATES_TRIED; urgency <= CANDIDATES_PRESSING; urgency++)
        count += candidates->queues[urgency].length;
    return count - candidates->sought_again;
}

size_t candidates_untried(const struct candidates *candidates) {
    size_t count = 0;
    for (const GList *link = candidates->queues[CANDIDATES_PRESSING].head; link;
         link = link->next) {
        const struct candidate *candidate = link->data;
        count += !candidate->tries && !candidate->member.sweeps;
    }
    return count;
}

static json_t *describe(const struct candidate *candidate) {
    static const char *const ordered_by[] = {
        [ORDER_NONE] = "nothing", [ORDER_WEAK] = "weak atomics", [ORDER_SYNC] = "synchronisation"};
    json_t *locations = json_array();
    for (unsigned side = 0; side < 2; side++)
        json_array_append_new(locations,
                              json_pack("{so sI}", "file", json_from_text(candidate->files[side]),
                                        "line", (json_int_t)candidate->lines[side]));
    return json_pack("{so ss si so}", "id", json_from_key(candidate->seen.id), "ordered_by",
                     ordered_by[candidate->best_order], "tries", candidate->tries, "locations",
                     locations);
}

void candidates_list(const struct candidates *candidates, size_t limit, json_t *array) {
    for (enum candidate_order order = ORDER_NONE; order <= ORDER_SYNC; order++)
        for (unsigned urgency = CANDIDATES_TRIED; urgency <= CANDIDATES_PRESSING; urgency++)
            for (const GList *link = candidates->queues[urgency].head; link && limit;
                 link = link->next) {
                const struct candidate *candidate = link->data;
                if (candidate->best_order == order && !candidate->proofs && candidate->files[0]) {
                    json_array_append_new(array, describe(candidate));
                    limit--;
                }
            }
}
