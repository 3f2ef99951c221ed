// PERIOD (Wen et al., ICSE 2022): systematic search by periods. A slice is how many key points each
// thread passed in some run. A job enumerates the ways to cut its slice into p periods, for p = 2,
// 3 and so on. A run that shows a new slice starts a new job, whose schedules keep the prefix that
// led there.
//
// Unlike the paper, of several identical threads only the first that is still unused is tried.
#include "common/hash.h"
#include "fuzzer/search/strategy.h"

enum {
    MOST_PERIODS = 12,
    MOST_JOBS = 1024,
    MOST_THREADS = 24,
    TWINS_KEPT = 3,
    TO_THE_END = 1 << 30
};

struct sliced_thread {
    uint64_t key, kind;
    uint32_t key_points;
};

struct period {
    unsigned thread; // Index in the slice.
    uint32_t key_points;
};

struct job {
    struct sliced_thread threads[MOST_THREADS];
    unsigned thread_count;
    struct period periods[MOST_PERIODS]; // The last schedule handed out.
    unsigned prefix_length;
    GBytes *input;
};

struct enumeration {
    GPtrArray *jobs;
    struct key_set slices;
    unsigned bound;   // Periods in each schedule of this round.
    unsigned current; // Job.
    bool has_begun;   // The current job, in this round.
    bool is_complete; // No job or thread has been left out.
    bool is_small;    // The program.
    uint64_t serial;
};

static void job_free(void *pointer) {
    struct job *job = pointer;
    g_clear_pointer(&job->input, g_bytes_unref);
    g_free(job);
}

static void *create(void) {
    struct enumeration *state = g_new0(struct enumeration, 1);
    state->jobs = g_ptr_array_new_with_free_func(job_free);
    state->bound = 2;
    state->is_complete = true;
    return state;
}

static void destroy(void *pointer) {
    struct enumeration *state = pointer;
    g_ptr_array_unref(state->jobs);
    key_set_clear(&state->slices);
    g_free(state);
}

// Returns false if a thread that is unlike those kept did not fit.
static bool slice(const struct observation *observation, struct job *job) {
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
        if (job->thread_count == MOST_THREADS)
            return false;
        job->threads[job->thread_count++] =
            (struct sliced_thread){life->key, life->kind, (uint32_t)MIN(count, (size_t)TO_THE_END)};
    }
    return true;
}

// The periods before the one in which the run left its old slice are not known exactly; all but the
// last two of the schedule are kept.
static void take_prefix(const struct plan *plan, struct job *job) {
    for (uint32_t i = 0; plan->policy == POLICY_PERIODS && i + 2 < plan->share_count; i++) {
        unsigned thread = 0;
        while (thread < job->thread_count && job->threads[thread].key != plan->shares[i].thread)
            thread++;
        if (thread == job->thread_count || job->prefix_length + 2 >= MOST_PERIODS)
            return;
        job->periods[job->prefix_length++] =
            (struct period){thread, (uint32_t)plan->shares[i].count};
    }
}

static void observe(void *pointer, struct knowledge *knowledge, struct observation *observation,
                    bool is_own) {
    struct enumeration *state = pointer;
    state->is_small = knowledge_is_small(knowledge);
    const struct plan *plan = observation->request->plan;
    // A run that stops at every access has more key points than the schedules will.
    if ((plan->flags & PLAN_PROMOTE_ALL) || (!is_own && state->jobs->len))
        return;
    struct job job = {0};
    state->is_complete &= slice(observation, &job);
    uint64_t key = 0;
    for (unsigned i = 0; i < job.thread_count; i++)
        key += hash_roll(job.threads[i].kind, job.threads[i].key_points);
    if (job.thread_count < 2 || key_set_has(&state->slices, key))
        return;
    if (state->jobs->len == MOST_JOBS) {
        state->is_complete = false;
        return;
    }
    key_set_add(&state->slices, key);
    take_prefix(plan, &job);
    if (observation->request->input)
        job.input = g_bytes_ref(observation->request->input);
    g_ptr_array_add(state->jobs, g_memdup2(&job, sizeof job));
}

static uint32_t points_left(const struct job *job, unsigned depth, unsigned thread) {
    uint32_t left = job->threads[thread].key_points;
    for (unsigned i = 0; i < depth; i++)
        if (job->periods[i].thread == thread)
            left -= MIN(left, job->periods[i].key_points);
    return left;
}

static bool may_run(const struct job *job, unsigned depth, unsigned thread) {
    if ((depth && job->periods[depth - 1].thread == thread) || !points_left(job, depth, thread))
        return false;
    for (unsigned twin = 0; twin < thread; twin++)
        if (job->threads[twin].kind == job->threads[thread].kind &&
            points_left(job, depth, twin) == job->threads[twin].key_points)
            return false;
    return true;
}

// Moves the period at `depth` to its next value; the last period always runs to its thread's end.
static bool advance(struct job *job, unsigned depth, bool is_last) {
    struct period *period = &job->periods[depth];
    if (period->key_points && !is_last &&
        period->key_points < points_left(job, depth, period->thread)) {
        period->key_points++;
        return true;
    }
    for (period->thread += period->key_points > 0; period->thread < job->thread_count;
         period->thread++) {
        period->key_points = 1;
        if (may_run(job, depth, period->thread))
            return true;
    }
    return false;
}

// Depth-first, from the last schedule or from nothing.
static bool next_schedule(struct job *job, unsigned bound, bool has_begun) {
    if (job->prefix_length + 2 > bound)
        return false;
    unsigned depth = has_begun ? bound - 1 : job->prefix_length;
    if (!has_begun)
        job->periods[depth] = (struct period){0};
    for (;;) {
        if (!advance(job, depth, depth == bound - 1)) {
            if (depth-- == job->prefix_length)
                return false;
        } else if (depth == bound - 1) {
            return true;
        } else {
            job->periods[++depth] = (struct period){0};
        }
    }
}

static struct job *next_job(struct enumeration *state, struct knowledge *knowledge) {
    const struct search_options *options = &knowledge->options;
    while (state->jobs->len && state->bound <= MOST_PERIODS) {
        struct job *job = state->jobs->pdata[state->current];
        state->has_begun = next_schedule(job, state->bound, state->has_begun);
        if (state->has_begun && state->serial++ % options->workers == options->worker)
            return job;
        if (state->has_begun || ++state->current < state->jobs->len)
            continue;
        if (state->is_complete && options->workers == 1)
            knowledge->exhausted_periods = state->bound;
        state->current = 0;
        state->bound++;
    }
    return NULL;
}

static void propose(void *pointer, struct knowledge *knowledge, struct proposal *proposal) {
    struct enumeration *state = pointer;
    struct plan *plan = proposal->plan;
    const struct job *job = next_job(state, knowledge);
    knowledge_begin_plan(knowledge, job || !state->jobs->len ? POLICY_PERIODS : POLICY_POS, plan);
    // The first run finds the key points, and they must be the same in every later one.
    if (plan->policy == POLICY_PERIODS && knowledge->runs)
        plan->flags &= PLAN_EARLY_TIMERS;
    if (!job)
        return;
    for (unsigned i = 0; i < state->bound; i++)
        plan->shares[plan->share_count++] =
            (struct plan_share){job->threads[job->periods[i].thread].key,
                                i + 1 < state->bound ? job->periods[i].key_points : TO_THE_END};
    if (job->input)
        proposal->input = g_bytes_ref(job->input);
}

// The schedules of a large program are too many for its first few to be better than any others.
static double promise(const void *pointer) {
    const struct enumeration *state = pointer;
    return state->is_small && state->bound <= MOST_PERIODS ? promise_after(state->serial) : 0;
}

const struct strategy strategy_period = {.name = "period",
                                         .share = 0.4,
                                         .create = create,
                                         .destroy = destroy,
                                         .observe = observe,
                                         .propose = propose,
                                         .promise = promise};
