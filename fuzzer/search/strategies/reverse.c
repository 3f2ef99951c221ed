// Makes one operation directly follow a conflicting one that it has never followed, and aims at
// locks that were taken in both orders and at uses close to a free.
//
// Each such lead starts from the run that showed it, so a bug that needs several orderings is
// reached one step at a time. A lead names actions, so identical threads count as one, except when
// one of them cuts into another's work.
#include "common/format/hash.h"
#include "common/format/plan_codec.h"
#include "fuzzer/search/knowledge/conflicts.h"
#include "fuzzer/search/strategies/strategy.h"

enum {
    MOST_LEADS = 1 << 15,   // Bounds memory.
    MOST_BREAKPOINTS = 6,   // Each lead adds one to its run's; too many holds obstruct each other.
    LEADS_IN_LARGE_RUN = 4, // Runs are dear there, and leads mostly far apart.
    MOST_SKIPPED = 8,       // The visits that a trace lists in full.
    MOST_FOLLOWING = 4,     // Steps: few, so that the first thread cuts in again at once.
    RUN_ON_ODDS = 4,        // Of `first` running on after a meeting, which intrusions try anyway.
    PATIENCE = 2,           // The first hold may come before the partner exists.
};

enum grade {
    GRADE_AIMED, // A lock cycle, or a use that nothing orders with a free.
    GRADE_GOOD,  // Another kind of thread cuts into the middle of one's work.
    GRADE_FAIR,  // Someone gets to see a change that they never saw.
    GRADE_POOR,
    GRADE_SPENT,
    GRADE_COUNT,
};

struct lead {
    struct plan_breakpoint breakpoint;
    uint64_t succession; // Covering it makes the lead moot; 0 if nothing does.
    GBytes *run;
};

struct reverse {
    GArray *leads[GRADE_COUNT];
    struct key_set known;
    uint64_t tries;          // Plans made from open leads.
    struct key_map nestings; // From a held and a wanted lock to the struct plan_spot that wants it.
};

static void *create(void) {
    struct reverse *reverse = g_new0(struct reverse, 1);
    for (unsigned i = 0; i < GRADE_COUNT; i++)
        reverse->leads[i] = g_array_new(false, false, sizeof(struct lead));
    return reverse;
}

static void destroy(void *state) {
    struct reverse *reverse = state;
    for (unsigned i = 0; i < GRADE_COUNT; i++) {
        for (unsigned j = 0; j < reverse->leads[i]->len; j++)
            g_bytes_unref(g_array_index(reverse->leads[i], struct lead, j).run);
        g_array_unref(reverse->leads[i]);
    }
    key_set_clear(&reverse->known);
    key_map_clear_full(&reverse->nestings, g_free);
    g_free(reverse);
}

struct study {
    struct reverse *reverse;
    const struct knowledge *knowledge;
    struct observation *observation;
    struct key_map *openings; // By thread: its first event that conflicts with another thread's.
};

static void add_lead(const struct study *study, enum grade grade, uint64_t succession,
                     struct plan_breakpoint breakpoint) {
    struct reverse *reverse = study->reverse;
    const struct search_options *options = &study->knowledge->options;
    uint64_t key = hash_bytes(&breakpoint, sizeof breakpoint);
    if (key_set_has(&reverse->known, key) ||
        limit_is_reached(LIMIT_LEADS, reverse->known.count, MOST_LEADS))
        return;
    key_set_add(&reverse->known, key);
    if (key % options->workers != options->worker)
        grade = GRADE_SPENT;
    struct lead lead = {breakpoint, succession, observation_pack(study->observation)};
    g_array_append_val(reverse->leads[grade], lead);
}

static struct plan_breakpoint meeting(struct plan_spot first, struct plan_spot second,
                                      uint16_t flags) {
    return (struct plan_breakpoint){.first = first,
                                    .second = second,
                                    .lead = 1,
                                    .follow = PLAN_FOREVER,
                                    .patience = PATIENCE,
                                    .flags = flags};
}

static void note_opening(void *context, const struct trace_event *one,
                         G_GNUC_UNUSED const struct trace_event *other) {
    const struct study *study = context;
    const struct trace_event *opening = key_map_get(study->openings, one->thread).constant;
    if (!opening || one->step < opening->step)
        key_map_at(study->openings, one->thread)->constant = one;
}

// Synchronisation has ordered the two whenever they were seen, as it does data that is handed over.
// They seldom meet, and race validation tries for that anyway.
static bool are_ordered(const struct study *study, const struct trace_event *one,
                        const struct trace_event *other) {
    return knowledge_site_rank(study->knowledge, one->site) == RANK_ORDERED &&
           knowledge_site_rank(study->knowledge, other->site) == RANK_ORDERED;
}

// One thread stops just before an operation, and another does all of its work there, from its first
// conflicting operation on. That reverses many pairs at once, and breaks most atomicity.
static void study_intrusion(const struct study *study, const struct trace_event *intruder,
                            const struct trace_event *victim) {
    const struct trace_event *opening = key_map_get(study->openings, intruder->thread).constant;
    struct plan_breakpoint intrusion =
        meeting(spot_of_action(opening), spot_of_action(victim), BREAKPOINT_LINGERS);
    intrusion.lead = PLAN_FOREVER;
    const struct trace_event *own_opening = key_map_get(study->openings, victim->thread).constant;
    enum grade grade = own_opening == victim ? GRADE_FAIR : GRADE_GOOD;
    if (own_opening && event_action(own_opening) == event_action(opening)) {
        grade++;
        // The victim starts at the same spot, and must not be held there too.
        intrusion.first.thread = intruder->thread;
    }
    add_lead(study, are_ordered(study, intruder, victim) ? GRADE_POOR : grade, 0, intrusion);
}

// The order of such accesses is that of their locks, which have leads of their own.
static bool are_guarded(const struct study *study, const struct trace_event *one,
                        const struct trace_event *other) {
    return event_is_access(one) && event_is_access(other) && one->held &&
           one->held == other->held &&
           knowledge_site_rank(study->knowledge, other->site) == RANK_NONE;
}

static void study_conflict(void *context, const struct trace_event *one,
                           const struct trace_event *other) {
    if (are_guarded(context, one, other))
        return;
    study_intrusion(context, one, other);
    bool is_seen = one->operation != OP_READ && other->operation != OP_WRITE &&
                   event_action(one) != event_action(other);
    enum grade grade = is_seen && !are_ordered(context, one, other) ? GRADE_FAIR : GRADE_POOR;
    add_lead(context, one->operation == OP_FREE ? GRADE_AIMED : grade,
             succession_key(event_action(one), event_action(other)),
             meeting(spot_of_action(one), spot_of_action(other), BREAKPOINT_SAME_OBJECT));
}

static void study_nesting(const struct study *study, const struct trace_event *event) {
    struct key_map *nestings = &study->reverse->nestings;
    struct plan_spot spot = spot_of_action(event);
    const struct plan_spot *inverse =
        key_map_get(nestings, hash_roll(event->object, event->held)).pointer;
    if (inverse)
        add_lead(study, GRADE_AIMED, 0, meeting(spot, *inverse, 0));
    // A longer cycle closes if every thread that gets here stops with its first lock.
    add_lead(study, GRADE_SPENT, 0, (struct plan_breakpoint){.first = spot, .patience = 1});
    if (limit_is_reached(LIMIT_LEADS, nestings->set.count, MOST_LEADS))
        return;
    union key_value *wanting = key_map_at(nestings, hash_roll(event->held, event->object));
    g_free(wanting->pointer);
    wanting->pointer = g_memdup2(&spot, sizeof spot);
}

static void study_free(const struct study *study, const struct trace_candidate *candidate) {
    const struct trace_access *use = &candidate->first;
    struct plan_spot freeing = {.site = candidate->second.site,
                                .context = candidate->second.context};
    struct plan_spot using = {.site = use->lock_site ? use->lock_site : use->site,
                              .context = use->lock_site ? use->lock_context : use->context};
    add_lead(study, candidate->order == ORDER_NONE ? GRADE_AIMED : GRADE_FAIR, 0,
             meeting(freeing, using, 0));
}

static void observe(void *state, struct knowledge *knowledge, struct observation *observation,
                    G_GNUC_UNUSED bool is_own) {
    if (!observation->new_actions && !observation->new_successions && !observation->new_aliases)
        return;
    g_auto(KeyMap) openings = {0};
    struct study study = {state, knowledge, observation, &openings};
    conflicts_for_each(observation, note_opening, &study);
    conflicts_for_each(observation, study_conflict, &study);
    for (unsigned i = 0; i < observation->events.count; i++) {
        const struct trace_event *event = observation->events.items[i];
        if (event->operation == OP_LOCK && event->held && event->held != event->object)
            study_nesting(&study, event);
    }
    for (unsigned i = 0; i < observation->candidates.count; i++) {
        const struct trace_candidate *candidate = observation->candidates.items[i];
        if (candidate->second.operation == OP_FREE)
            study_free(&study, candidate);
    }
}

// NULL if no lead is open.
static GArray *choose_leads(const struct reverse *reverse, struct rng *rng) {
    // Each grade has about four times the odds of the next: the best go first, and none starves.
    static const uint32_t weights[GRADE_SPENT] = {100, 24, 6, 1};
    GArray *chosen = NULL;
    uint32_t total = 0;
    for (enum grade grade = 0; grade < GRADE_SPENT; grade++) {
        if (!reverse->leads[grade]->len)
            continue;
        total += weights[grade];
        if (rng_below(rng, total) < weights[grade])
            chosen = reverse->leads[grade];
    }
    return chosen;
}

// Takes a lead that is still open, and files it as spent.
static bool take_open(struct reverse *reverse, struct knowledge *knowledge, struct lead *lead) {
    for (GArray *leads; (leads = choose_leads(reverse, &knowledge->rng));) {
        unsigned index = rng_below(&knowledge->rng, leads->len);
        *lead = g_array_index(leads, struct lead, index);
        g_array_remove_index_fast(leads, index);
        g_array_append_val(reverse->leads[GRADE_SPENT], *lead);
        if (!key_set_has(&knowledge->successions, lead->succession))
            return true;
    }
    return false;
}

// A spent lead is tried again at a later visit, or with another ending.
static bool take_spent(const struct reverse *reverse, struct rng *rng, struct lead *lead) {
    const GArray *leads = reverse->leads[GRADE_SPENT];
    if (!leads->len)
        return false;
    *lead = g_array_index(leads, struct lead, rng_below(rng, leads->len));
    struct plan_breakpoint *breakpoint = &lead->breakpoint;
    breakpoint->first.skip = rng_one_in(rng, 2) ? 0 : rng_below(rng, MOST_SKIPPED);
    breakpoint->second.skip = rng_one_in(rng, 2) ? 0 : rng_below(rng, MOST_SKIPPED);
    if (rng_one_in(rng, 2))
        breakpoint->follow = (uint16_t)(1 + rng_below(rng, MOST_FOLLOWING));
    if (rng_one_in(rng, RUN_ON_ODDS))
        breakpoint->lead = PLAN_FOREVER;
    return true;
}

static void add_last(struct plan *plan, const struct plan_breakpoint *breakpoint) {
    if (plan->breakpoint_count >= MOST_BREAKPOINTS) {
        memmove(plan->breakpoints,
                plan->breakpoints + plan->breakpoint_count - (MOST_BREAKPOINTS - 1),
                (MOST_BREAKPOINTS - 1) * sizeof *breakpoint);
        plan->breakpoint_count = MOST_BREAKPOINTS - 1;
    }
    plan_add_breakpoint(plan, breakpoint);
}

static void propose(void *state, struct knowledge *knowledge, struct proposal *proposal) {
    struct reverse *reverse = state;
    struct rng *rng = &knowledge->rng;
    struct plan *plan = proposal->plan;
    struct lead lead;
    if (take_open(reverse, knowledge, &lead)) {
        reverse->tries++;
        proposal_resume(proposal, lead.run);
        add_last(plan, &lead.breakpoint);
        for (unsigned i = 1; !knowledge_is_small(knowledge) && i < LEADS_IN_LARGE_RUN &&
                             take_open(reverse, knowledge, &lead);
             i++)
            add_last(plan, &lead.breakpoint);
        return;
    }
    knowledge_begin_plan(knowledge, rng_one_in(rng, 2) ? POLICY_POS : POLICY_RUN_ON, plan);
    for (bool is_first = true; (is_first || rng_one_in(rng, 2)) && take_spent(reverse, rng, &lead);
         is_first = false) {
        if (is_first && rng_one_in(rng, 2)) {
            proposal_resume(proposal, lead.run);
            plan->seed = rng_next(rng);
        }
        add_last(plan, &lead.breakpoint);
    }
}

static double promise_of_leads(const void *state) {
    const struct reverse *reverse = state;
    bool has_open = reverse->known.count > reverse->leads[GRADE_SPENT]->len;
    return has_open ? promise_after(reverse->tries) : 0;
}

const struct strategy strategy_reverse = {.create = create,
                                          .destroy = destroy,
                                          .observe = observe,
                                          .propose = propose,
                                          .promise = promise_of_leads};
