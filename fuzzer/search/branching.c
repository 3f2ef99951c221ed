#include "fuzzer/search/branching.h"

#include "common/format/plan_codec.h"

enum {
    BRANCH_WORK = 10000, // What the fork and the threads of a branch cost: half a millisecond.
    LONG_RUN_WORK = 16 * BRANCH_WORK, // A shorter run is not worth its snapshots.
    BRANCH_SHARE = 3,                 // Branches get this many times what whole runs take.
    EARLY_RUNS = 16, // A verdict needs these. If time is short for them, branches get only as much.
    HARNESS_CUT = 12, // A harness's get so many times less, since they all keep to one scenario.
    SHORT_SHARE = 2,  // And short branches this many times what long ones take.
    STRETCH = 8,      // A long branch has this many times its window, or the square or the cube.
    LONGEST_STRETCH = STRETCH * STRETCH * STRETCH,
    MOST_UNFINISHED = 16,
    // A first turn lasts while it gains. Later ones go by what a window has to offer.
    FIRST_PATIENCE = 6,
    LONGEST_FIRST_TURN = 64,
    RUNS_PER_SUCCESSION = 16,
    // A survey and its snapshots cost two whole runs, so its windows get at least this many.
    LEAST_RUNS_PER_SURVEY = 8,
    MOST_DOUBLINGS = 4, // Each later survey has twice as many, up to here.
    MOST_DECLINES = 6,  // In a row.
};

struct branching {
    bool is_timed;         // Runs cost what they take in real time, and not what they count.
    uint64_t run_work;     // Of a whole check run.
    uint64_t typical_work; // Of any whole run, of late.
    int64_t credit;
    double work_left; // In the campaign.
    unsigned surveys, declines;

    // Of the last survey.
    struct plan survey;
    GBytes *input;
    GArray *windows; // NULL when the next survey is due.
    unsigned current, round;
    uint64_t turn_work; // Of the current window's short branches.
    uint64_t short_work, long_work;
    GQueue unfinished; // Packed branches that took new code, the latest first.

    // The plan in hand.
    enum { SENT_NONE, SENT_SURVEY, SENT_SHORT, SENT_LONG, SENT_FINISH } sent;
};

struct branching *branching_new(const struct search_options *options) {
    struct branching *branching = g_new0(struct branching, 1);
    branching->is_timed = !options->counts_runs;
    return branching;
}

static void end_survey(struct branching *branching) {
    g_clear_pointer(&branching->windows, g_array_unref);
    g_clear_pointer(&branching->input, g_bytes_unref);
    g_queue_clear_full(&branching->unfinished, (GDestroyNotify)g_bytes_unref);
}

void branching_free(struct branching *branching) {
    end_survey(branching);
    g_free(branching);
}

void branching_set_time_left(struct branching *branching, double seconds) {
    branching->work_left = seconds * 1e9 / EFFORT_NS;
}

static bool pays(const struct branching *branching) {
    return MIN(branching->run_work, 2 * branching->typical_work) >= LONG_RUN_WORK &&
           branching->declines < MOST_DECLINES;
}

bool branching_is_due(const struct branching *branching) {
    return pays(branching) && branching->credit > 0;
}

bool branching_is_urgent(const struct branching *branching) {
    return pays(branching) && !branching->surveys;
}

static struct window *current_window(const struct branching *branching) {
    return &g_array_index(branching->windows, struct window, branching->current);
}

static bool is_turn_over(const struct branching *branching) {
    const struct window *window = current_window(branching);
    if (window->is_useless)
        return true;
    if (!branching->round)
        return window->runs >= MIN(LONGEST_FIRST_TURN, FIRST_PATIENCE + 2 * window->last_gain);
    uint64_t fair = branching->run_work / BRANCH_WORK + LONGEST_FIRST_TURN;
    return branching->turn_work / BRANCH_WORK >=
           MIN(RUNS_PER_SUCCESSION * window_richness(window), fair);
}

static bool is_survey_spent(const struct branching *branching) {
    uint64_t richness = 0;
    for (guint i = 0; i < branching->windows->len; i++) {
        const struct window *window = &g_array_index(branching->windows, struct window, i);
        richness += window->is_useless ? 0 : window_richness(window);
    }
    uint64_t runs = (uint64_t)LEAST_RUNS_PER_SURVEY << MIN(branching->surveys - 1, MOST_DOUBLINGS);
    return !richness || branching->short_work + branching->long_work >= runs * branching->run_work;
}

// Moves on to a window that wants a run, or ends the survey.
static void pass_turns(struct branching *branching) {
    while (branching->windows && is_turn_over(branching)) {
        branching->current = (branching->current + 1) % branching->windows->len;
        branching->turn_work = 0;
        branching->round += branching->current == 0;
        if (branching->current == 0 && is_survey_spent(branching))
            end_survey(branching);
    }
}

static void propose_survey(struct branching *branching, struct rng *rng, struct plan *plan) {
    plan_init(plan, rng_next(rng));
    plan_set_anchor(plan, (struct plan_anchor){.trunk_seed = plan->seed,
                                               .step = PLAN_SURVEY,
                                               .is_timed = branching->is_timed});
    branching->sent = SENT_SURVEY;
}

// The length of the next branch, which is 0 for one that runs to the end.
static uint32_t choose_length(struct branching *branching, struct rng *rng) {
    const struct window *window = current_window(branching);
    uint64_t rest = branching->run_work - MIN(branching->run_work, window->work);
    uint64_t length = (uint64_t)window->length * STRETCH;
    while (length < (uint64_t)window->length * LONGEST_STRETCH && rng_one_in(rng, STRETCH / 2))
        length *= STRETCH;
    // Branches that wait to be finished have the first claim.
    bool is_long = !branching->unfinished.length &&
                   SHORT_SHARE * (branching->long_work + MIN(length, rest)) < branching->short_work;
    branching->sent = is_long ? SENT_LONG : SENT_SHORT;
    return !is_long ? window->length : length < rest ? (uint32_t)length : 0;
}

static bool take_unfinished(struct branching *branching, struct proposal *proposal) {
    if (!branching->unfinished.length ||
        SHORT_SHARE * (branching->long_work + branching->run_work / 2) >= branching->short_work)
        return false;
    g_autoptr(GBytes) packed = g_queue_pop_head(&branching->unfinished);
    proposal->input = plan_unpack(packed, proposal->plan, NULL);
    proposal->plan->anchor.window = 0;
    branching->sent = SENT_FINISH;
    return true;
}

static void join_trunk(const struct plan *survey, struct plan *plan) {
    uint32_t own_count = plan->promoted_count;
    g_autofree uint64_t *own = g_memdup2(plan->promoted, own_count * sizeof *own);
    plan->promoted_count = survey->promoted_count;
    memcpy(plan->promoted, survey->promoted, survey->promoted_count * sizeof *own);
    for (uint32_t i = 0; i < own_count; i++)
        plan_promote(plan, own[i]);
    plan->hurry_after = survey->hurry_after;
    plan_set_anchor(plan, survey->anchor);
}

void branching_propose(struct branching *branching, struct knowledge *knowledge,
                       struct haste *haste, struct proposal *proposal) {
    struct plan *plan = proposal->plan;
    if (!branching->windows) {
        propose_survey(branching, &knowledge->rng, plan);
        plan->hurry_after = haste_choose(haste);
        knowledge_promote_polled(knowledge, plan);
        plan->anchor.trunk_promoted = (uint16_t)plan->promoted_count;
        return;
    }
    if (take_unfinished(branching, proposal))
        return;
    struct window *window = current_window(branching);
    window_propose(window, knowledge, plan);
    join_trunk(&branching->survey, plan);
    plan->anchor.step = window->step;
    plan->anchor.window = choose_length(branching, &knowledge->rng);
    proposal->input = branching->input ? g_bytes_ref(branching->input) : NULL;
}

static void take_survey(struct branching *branching, struct rng *rng,
                        const struct observation *observation) {
    const struct run_request *request = observation->request;
    branching->surveys++;
    if (observation->run->processes != 1) {
        branching->declines = MOST_DECLINES;
        return;
    }
    plan_copy(&branching->survey, request->plan);
    branching->input = request->input ? g_bytes_ref(request->input) : NULL;
    branching->windows = windows_of_survey(observation->run, rng);
    branching->current = branching->round = 0;
    branching->turn_work = branching->short_work = branching->long_work = 0;
    if (branching->windows->len == 0) {
        branching->declines++;
        end_survey(branching);
    }
}

static uint64_t own_work(const struct branching *branching, const struct run *run) {
    return branching->is_timed ? run->wall_ns / EFFORT_NS
                               : BRANCH_WORK + run_work(run) - run->snapshot_work;
}

static void take_branch(struct branching *branching, struct observation *observation) {
    const struct run *run = observation->run;
    uint64_t work = own_work(branching, run);
    *(branching->sent == SENT_SHORT ? &branching->short_work : &branching->long_work) += work;
    branching->turn_work += branching->sent == SENT_SHORT ? work : 0;
    branching->declines = run->is_declined ? branching->declines + 1 : 0;
    if (branching->sent == SENT_FINISH)
        return;
    if (observation->new_edges && run->outcome == RUN_CUT) {
        g_queue_push_head(&branching->unfinished, observation_pack(observation));
        if (branching->unfinished.length > MOST_UNFINISHED)
            g_bytes_unref(g_queue_pop_tail(&branching->unfinished));
    }
    window_observe(current_window(branching), observation);
    pass_turns(branching);
}

// A hold can make a run far longer than the program is.
static void learn_length(struct branching *branching, const struct plan *plan,
                         const struct run *run) {
    uint64_t work = !branching->is_timed            ? run_work(run)
                    : run->outcome == RUN_TIMED_OUT ? run->wall_ns / EFFORT_NS
                                                    : run->cpu_ns / EFFORT_NS;
    if ((plan->flags & PLAN_CHECK) && !plan->breakpoint_count && run->threads > 1 &&
        (!branching->surveys || plan_is_survey(plan)))
        branching->run_work = work;
    // An explore run counts no accesses, and yet it has made them.
    if (branching->is_timed || (plan->flags & PLAN_CHECK))
        branching->typical_work = (branching->typical_work + work) / 2;
}

// A try at a candidate earns branches their share, as a whole run does.
static void settle_credit(struct branching *branching, const struct run *run, uint64_t whole_runs,
                          bool spends) {
    if (!branching->is_timed) {
        branching->credit = MIN(branching->credit + (spends ? -1 : 1), 1);
        return;
    }
    int64_t work = (int64_t)((run->wall_ns + run->snapshot_ns) / EFFORT_NS);
    uint64_t owed = (EARLY_RUNS - MIN(whole_runs, EARLY_RUNS)) * branching->typical_work;
    int64_t share = owed && 2 * (double)owed > branching->work_left ? 1 : BRANCH_SHARE;
    int64_t earned = share * work / (run->history ? HARNESS_CUT : 1);
    branching->credit = MIN(branching->credit + (spends ? -work : earned),
                            2 * share * (int64_t)branching->run_work);
}

void branching_observe(struct branching *branching, struct knowledge *knowledge,
                       struct observation *observation) {
    const struct plan *plan = observation->request->plan;
    bool is_own = branching->sent != SENT_NONE && (plan->flags & PLAN_ANCHORED);
    // Or surveys whose windows are soon spent would earn the next, and no other run would be made.
    bool spends = is_own && (plan_is_branch(plan) || branching->surveys);
    if (!plan_is_branch(plan))
        learn_length(branching, plan, observation->run);
    settle_credit(branching, observation->run, knowledge->runs, spends);
    if (is_own && plan_is_survey(plan) && branching->sent == SENT_SURVEY)
        take_survey(branching, &knowledge->rng, observation);
    else if (spends && branching->sent != SENT_SURVEY)
        take_branch(branching, observation);
    branching->sent = SENT_NONE;
}
