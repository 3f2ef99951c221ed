#include "fuzzer/search/scenarios/predictions.h"

#include "common/format/plan_codec.h"
#include "common/format/scenario_text.h"

enum {
    MOST_PER_PLACE = 32,     // Bounds time: a new access is compared with each.
    MOST_ACCESSES = 1 << 16, // These two bound memory.
    MOST_PREDICTIONS = 1 << 16,
    HOLDS_PER_TRY = 2,
};

// A call, after those that had returned when it began. All are in the start.
struct recipe {
    unsigned count;
    struct scenario_call calls[];
};

struct stable_access {
    struct plan_spot spot;
    struct plan_spot step; // Its thread's last scheduling point, mostly where it took its lock.
    uint64_t locks;
    bool is_write;
    const struct recipe *recipe;
};

// `cutter` is to run just before `held` takes its step.
struct prediction {
    const struct stable_access *held, *cutter;
    unsigned tries;
};

struct predictions {
    struct key_map sightings; // Of the scenario that is sampled: one bit for each sample.
    struct key_map places;    // To a GPtrArray of struct stable_access.
    struct key_set known;     // Accesses and predictions.
    GPtrArray *owned;
    unsigned access_count, count;
    GQueue races, conflicts, tried; // Of struct prediction.
};

struct predictions *predictions_new(void) {
    struct predictions *predictions = g_new0(struct predictions, 1);
    predictions->owned = g_ptr_array_new_with_free_func(g_free);
    return predictions;
}

void predictions_free(struct predictions *predictions) {
    key_map_clear(&predictions->sightings);
    key_map_clear_full(&predictions->places, (GDestroyNotify)g_ptr_array_unref);
    key_set_clear(&predictions->known);
    g_ptr_array_unref(predictions->owned);
    g_queue_clear(&predictions->races);
    g_queue_clear(&predictions->conflicts);
    g_queue_clear(&predictions->tried);
    g_free(predictions);
}

static void *own(struct predictions *predictions, void *memory) {
    g_ptr_array_add(predictions->owned, memory);
    return memory;
}

static uint64_t key_of(struct plan_spot spot) { return hash_roll(spot.site, spot.context); }

// A race is known by its sites. Many accesses share a step, and one of them stands for the rest.
static void predict(struct predictions *predictions, const struct stable_access *held,
                    const struct stable_access *cutter) {
    bool is_race = !(held->locks & cutter->locks);
    uint64_t key = is_race ? hash_unordered(key_of(held->spot), key_of(cutter->spot))
                           : hash_roll(key_of(held->step), key_of(cutter->spot));
    if (key_set_has(&predictions->known, key) ||
        limit_is_reached(LIMIT_LEADS, predictions->count, MOST_PREDICTIONS))
        return;
    key_set_add(&predictions->known, key);
    predictions->count++;
    struct prediction prediction = {held, cutter, 0};
    g_queue_push_head(is_race ? &predictions->races : &predictions->conflicts,
                      own(predictions, g_memdup2(&prediction, sizeof prediction)));
}

static struct recipe *write_recipe(const struct call_history *history,
                                   const struct past_call *call) {
    size_t most = (size_t)(call - history->calls) + 1;
    struct recipe *recipe = g_malloc(sizeof *recipe + most * sizeof *recipe->calls);
    recipe->count = 0;
    for (const struct past_call *earlier = history->calls; earlier <= call; earlier++) {
        if (earlier < call && earlier->returned > call->began)
            continue;
        recipe->calls[recipe->count] = earlier->made->call;
        recipe->calls[recipe->count++].lane = LANE_START;
    }
    return recipe;
}

// One thread's present call, as the trace is read.
struct lane {
    const struct past_call *call; // NULL between calls.
    const struct recipe *recipe;  // NULL until an access needs it.
    struct plan_spot step;
};

static void join(struct predictions *predictions, const struct call_history *history,
                 struct lane *lane, const struct trace_shared_access *seen) {
    struct stable_access access = {
        .spot = {.site = seen->access.site, .context = seen->access.context},
        .step = lane->step,
        .locks = seen->locks,
        .is_write = seen->access.operation != OP_READ};
    uint64_t key =
        hash_roll(hash_roll(key_of(access.spot), key_of(access.step)), seen->place ^ seen->locks);
    if (key_set_has(&predictions->known, key) ||
        limit_is_reached(LIMIT_SEARCH_TABLES, predictions->access_count, MOST_ACCESSES))
        return;
    key_set_add(&predictions->known, key);
    predictions->access_count++;
    if (!lane->recipe)
        lane->recipe = own(predictions, write_recipe(history, lane->call));
    access.recipe = lane->recipe;
    struct stable_access *stable = own(predictions, g_memdup2(&access, sizeof access));

    union key_value *place = key_map_at(&predictions->places, seen->place);
    GPtrArray *others = place->pointer = place->pointer ? place->pointer : g_ptr_array_new();
    if (others->len == MOST_PER_PLACE) // The newest come from the rarest paths.
        g_ptr_array_remove_index(others, MOST_PER_PLACE / 2);
    g_ptr_array_add(others, stable);
    for (unsigned i = 0; i < others->len; i++) {
        const struct stable_access *other = others->pdata[i];
        if (!other->is_write && !stable->is_write)
            continue;
        predict(predictions, stable, other);
        predict(predictions, other, stable);
    }
}

// The call is told by its lane and its arguments, since the order of the calls varies.
static bool becomes_stable(struct predictions *predictions, const struct lane *lane,
                           const struct trace_shared_access *seen, unsigned sample) {
    uint64_t key = hash_bytes(&lane->call->made->call, sizeof(struct scenario_call));
    key = hash_roll(hash_roll(key, seen->access.site ^ seen->access.context),
                    seen->place ^ seen->locks);
    uint64_t *samples = &key_map_at(&predictions->sightings, key)->number;
    bool is_new = !(*samples >> sample & 1);
    *samples |= 1ULL << sample;
    return is_new && __builtin_popcountll(*samples) == PLA_STABLE_SAMPLES;
}

// NULL if the thread is in no call.
static struct lane *lane_of(struct lane *lanes, uint64_t thread, size_t offset) {
    for (struct lane *lane = lanes; lane < lanes + LANE_COUNT; lane++)
        if (lane->call && lane->call->made->thread == thread && offset < lane->call->returned)
            return lane;
    return NULL;
}

void predictions_sample(struct predictions *predictions, const struct run *run, unsigned sample) {
    const struct call_history *history = run->history;
    const struct past_call *next = history->calls;
    struct lane lanes[LANE_COUNT] = {0};
    if (sample == 0)
        key_map_empty(&predictions->sightings);
    struct trace_record record;
    for (struct trace_reader reader = trace_read(run->trace, run->trace_size);
         trace_next(&reader, &record);) {
        size_t offset = (size_t)(reader.next - run->trace);
        const struct trace_event *event = record.body;
        const struct trace_shared_access *seen = record.body;
        struct lane *lane;
        if (next < history->calls + history->count && record.body == next->made) {
            lanes[next->made->call.lane] = (struct lane){.call = next};
            next++;
        } else if (record.type == TRACE_EVENT && event->operation != OP_UNLOCK &&
                   (lane = lane_of(lanes, event->thread, offset))) {
            lane->step = (struct plan_spot){.site = event->site, .context = event->context};
        } else if (record.type == TRACE_ACCESS &&
                   (lane = lane_of(lanes, seen->access.thread, offset)) &&
                   becomes_stable(predictions, lane, seen, sample)) {
            join(predictions, history, lane, seen);
        }
    }
}

unsigned predictions_untried(const struct predictions *predictions) {
    return predictions->races.length + predictions->conflicts.length;
}

static void take_start(const struct recipe *recipe, struct scenario *scenario) {
    scenario->count = recipe->count - 1;
    memcpy(scenario->calls, recipe->calls, scenario->count * sizeof *scenario->calls);
}

// The longer start has probably built the rarer state. Later tries take the other, or both.
static void write_start(struct editor editor, const struct prediction *prediction,
                        struct scenario *scenario) {
    const struct recipe *recipes[] = {prediction->held->recipe, prediction->cutter->recipe};
    unsigned first =
        prediction->tries ? rng_below(editor.rng, 2) : recipes[1]->count > recipes[0]->count;
    take_start(recipes[first], scenario);
    if (!prediction->tries || rng_one_in(editor.rng, 2))
        return;
    struct scenario other;
    take_start(recipes[!first], &other);
    edit_merge(editor, scenario, &other);
}

static void write_pair(struct editor editor, const struct prediction *prediction,
                       struct scenario *scenario) {
    const struct recipe *recipes[] = {prediction->held->recipe, prediction->cutter->recipe};
    struct scenario_call calls[2];
    for (unsigned i = 0; i < 2; i++) {
        calls[i] = recipes[i]->calls[recipes[i]->count - 1];
        catalog_place(editor.catalog, &calls[i], i && calls[0].lane == 1 ? 2 : 1);
    }
    // A place does not tell the objects of one allocation site apart, so they may need one key.
    unsigned giver = rng_below(editor.rng, 2);
    if (prediction->tries && rng_one_in(editor.rng, 2))
        catalog_share_argument(editor.catalog, &calls[giver],
                               rng_below(editor.rng, calls[giver].argument_count), &calls[!giver]);
    scenario->count = MIN(scenario->count, SCENARIO_MOST_CALLS - 2);
    for (unsigned i = 0; i < 2; i++)
        scenario_insert(scenario, scenario->count, calls[i]);
    scenario_sort(scenario);
    if (prediction->tries && rng_one_in(editor.rng, 2)) // Some bugs take two calls in the gap.
        edit_add(editor, scenario, calls[1].lane);
    edit_observe(editor, scenario);
}

// A conflict's call waits at its step while the other thread makes all of its own.
static void write_plan(struct knowledge *knowledge, const struct prediction *prediction,
                       struct plan *plan) {
    const struct stable_access *held = prediction->held, *cutter = prediction->cutter;
    bool is_race = !(held->locks & cutter->locks);
    struct plan_breakpoint meeting = {.first = is_race ? cutter->spot : cutter->step,
                                      .second = is_race ? held->spot : held->step,
                                      .lead = PLAN_FOREVER,
                                      .patience = HOLDS_PER_TRY,
                                      .flags = is_race ? BREAKPOINT_SAME_OBJECT : 0};
    if (!is_race && (!meeting.first.site || rng_one_in(&knowledge->rng, 2)))
        meeting = (struct plan_breakpoint){.first = meeting.second, .patience = 1};
    knowledge_begin_plan(knowledge, POLICY_RUN_ON, plan);
    if (meeting.first.site && (meeting.second.site || !meeting.lead))
        plan_add_breakpoint(plan, &meeting);
    plan->flags |= PLAN_CHECK;
}

GBytes *predictions_next(struct predictions *predictions, struct knowledge *knowledge,
                         struct plan *plan) {
    // Races are likelier to be bugs, but a lock that we cannot see makes no end of false ones.
    bool prefers_race = predictions->races.length &&
                        (!predictions->conflicts.length || rng_one_in(&knowledge->rng, 2));
    struct prediction *prediction =
        g_queue_pop_head(prefers_race                    ? &predictions->races
                         : predictions->conflicts.length ? &predictions->conflicts
                                                         : &predictions->tried);
    if (!prediction)
        return NULL;
    struct editor editor = scenarios_editor(knowledge->scenarios);
    struct scenario scenario;
    write_start(editor, prediction, &scenario);
    write_pair(editor, prediction, &scenario);
    write_plan(knowledge, prediction, plan);
    prediction->tries++;
    g_queue_push_tail(&predictions->tried, prediction);
    return scenarios_write(knowledge->scenarios, &scenario);
}
