// PERIOD (Wen et al., ICSE 2022): systematic search by periods. A slice is how many key points each
// thread passed in some run. A job enumerates the ways to cut its slice into p periods, for p = 2,
// 3 and so on. A run that shows a new slice starts a new job, whose schedules keep the prefix that
// led there.
//
// Unlike the paper, of several identical threads only the first that is still unused is tried.
// That, and the prefixes, find bugs sooner and leave gaps, which period_tally.h fills.
#include "common/format/hash.h"
#include "fuzzer/search/strategies/period_tally.h"
#include "fuzzer/search/strategies/strategy.h"

enum {
    MOST_JOBS = 1024, // Bounds memory, and the length of a round: each job is enumerated in each.
    TWINS_KEPT = 3,   // Few bugs need more identical threads, and each multiplies the schedules.
    // One plan in this many runs a schedule that the jobs left out. Those seldom find a bug, but
    // `exhausted_periods` needs them.
    PLANS_PER_GAP = 4,
};

struct job {
    struct period_walk walk;
    GBytes *input;
};

struct enumeration {
    GPtrArray *jobs;
    struct key_set slices;
    unsigned bound;   // Periods in each schedule of this round.
    unsigned current; // Job.
    bool has_begun;   // The current job, in this round.
    bool is_small;    // The program.
    uint64_t serial, plans;
    struct period_tally tally;
};

static void job_free(void *pointer) {
    struct job *job = pointer;
    g_clear_pointer(&job->input, g_bytes_unref);
    g_free(job);
}

static void *create(void) {
    struct enumeration *state = g_new0(struct enumeration, 1);
    state->jobs = g_ptr_array_new_with_free_func(job_free);
    state->bound = FEWEST_PERIODS;
    return state;
}

static void destroy(void *pointer) {
    struct enumeration *state = pointer;
    g_ptr_array_unref(state->jobs);
    key_set_clear(&state->slices);
    period_tally_clear(&state->tally);
    g_free(state);
}

static void slice(const struct observation *observation, struct period_walk *walk) {
    g_auto(KeyMap) counts = {0};
    g_auto(KeyMap) twins = {0};
    for (unsigned i = 0; i < observation->events.count; i++) {
        const struct trace_event *event = observation->events.items[i];
        if (event_is_key_point(event))
            key_map_at(&counts, event->thread)->number += event_weight(event);
    }
    for (unsigned i = 0; i < observation->threads->len; i++) {
        const struct thread_life *life =
            &g_array_index(observation->threads, struct thread_life, i);
        size_t count = key_map_get(&counts, life->key).number;
        if (!count || ++key_map_at(&twins, life->kind)->number > TWINS_KEPT)
            continue;
        if (limit_is_reached(LIMIT_SEARCH_TABLES, walk->thread_count, MOST_SLICED_THREADS))
            return;
        walk->threads[walk->thread_count++] =
            (struct sliced_thread){life->key, life->kind, (uint32_t)MIN(count, (size_t)TO_THE_END)};
    }
}

// The periods before the one in which the run left its old slice are not known exactly; all but the
// last two of the schedule are kept.
static void take_prefix(const struct plan *plan, struct period_walk *walk) {
    for (uint32_t i = 0; plan->policy == POLICY_PERIODS && i + 2 < plan->share_count; i++) {
        unsigned thread = 0;
        while (thread < walk->thread_count && walk->threads[thread].key != plan->shares[i].thread)
            thread++;
        if (thread == walk->thread_count || walk->prefix_length + 2 >= MOST_PERIODS)
            return;
        walk->periods[walk->prefix_length++] =
            (struct period){thread, (uint32_t)plan->shares[i].count};
    }
}

static void observe(void *pointer, struct knowledge *knowledge, struct observation *observation,
                    bool is_own) {
    struct enumeration *state = pointer;
    state->is_small = knowledge_is_small(knowledge);
    period_tally_observe(&state->tally, knowledge, observation);
    knowledge->exhausted_periods = period_tally_exhausted(&state->tally);
    const struct plan *plan = observation->request->plan;
    // A run that stops at every access has more key points than the schedules will.
    if ((plan->flags & PLAN_PROMOTE_ALL) || (!is_own && state->jobs->len))
        return;
    struct job job = {0};
    slice(observation, &job.walk);
    uint64_t key = 0;
    for (unsigned i = 0; i < job.walk.thread_count; i++)
        key += hash_roll(job.walk.threads[i].kind, job.walk.threads[i].key_points);
    if (job.walk.thread_count < 2 || key_set_has(&state->slices, key))
        return;
    if (limit_is_reached(LIMIT_SEARCH_TABLES, state->jobs->len, MOST_JOBS))
        return;
    key_set_add(&state->slices, key);
    take_prefix(plan, &job.walk);
    if (observation->request->input)
        job.input = g_bytes_ref(observation->request->input);
    g_ptr_array_add(state->jobs, g_memdup2(&job, sizeof job));
}

static struct job *next_job(struct enumeration *state, const struct search_options *options) {
    while (state->jobs->len && state->bound <= MOST_PERIODS) {
        struct job *job = state->jobs->pdata[state->current];
        state->has_begun = period_walk_next(&job->walk, state->bound, state->has_begun);
        if (state->has_begun && state->serial++ % options->workers == options->worker)
            return job;
        if (state->has_begun || ++state->current < state->jobs->len)
            continue;
        state->current = 0;
        state->bound++;
    }
    return NULL;
}

static bool is_time_for_gap(struct enumeration *state) {
    unsigned bound = period_tally_open_bound(&state->tally);
    return state->is_small && bound && bound < state->bound &&
           (state->bound > MOST_PERIODS || ++state->plans % PLANS_PER_GAP == 0);
}

static void propose(void *pointer, struct knowledge *knowledge, struct proposal *proposal) {
    struct enumeration *state = pointer;
    struct plan *plan = proposal->plan;
    bool fills_gap = is_time_for_gap(state);
    const struct job *job = fills_gap ? NULL : next_job(state, &knowledge->options);
    bool has_periods = fills_gap || job || !state->jobs->len;
    knowledge_begin_plan(knowledge, has_periods ? POLICY_PERIODS : POLICY_POS, plan);
    // The first run finds the key points, and they must be the same in every later one.
    if (has_periods && knowledge->runs)
        plan->flags &= PLAN_EARLY_TIMERS;
    if (fills_gap)
        period_walk_plan(&state->tally.walk, state->tally.bound, plan);
    else if (job)
        period_walk_plan(&job->walk, state->bound, plan);
    if (job && job->input)
        proposal->input = g_bytes_ref(job->input);
}

// The schedules of a large program are too many for its first few to be better than any others.
static double promise(const void *pointer) {
    const struct enumeration *state = pointer;
    return state->is_small && state->bound <= MOST_PERIODS ? promise_after(state->serial) : 0;
}

const struct strategy strategy_period = {.create = create,
                                         .destroy = destroy,
                                         .observe = observe,
                                         .propose = propose,
                                         .promise = promise};
