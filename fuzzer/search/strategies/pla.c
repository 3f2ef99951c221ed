// PLA (Ryan et al., IEEE S&P 2023): samples each input under a few random schedules, keeps the
// accesses that most samples repeat, and joins their locksets across runs and inputs. Each
// prediction goes to validation, which builds its witness.
//
// For a harness, the predictions are between calls of different scenarios, and it runs just those
// together (scenarios/predictions.h).
#include "common/format/hash.h"
#include "fuzzer/search/scenarios/predictions.h"
#include "fuzzer/search/strategies/strategy.h"

enum {
    MOST_PER_PLACE = 32,   // Bounds time: a new access is compared with each.
    MOST_PLACES = 1 << 16, // Bounds memory.
};

struct sighting {
    unsigned samples;
    uint64_t last_run;
};

struct pla {
    struct key_map sightings; // Of the input being sampled.
    struct key_map stable;    // From place to a GArray of struct trace_shared_access.
    GBytes *input;
    unsigned samples;
    struct predictions *predictions;
};

static void *create(void) {
    struct pla *pla = g_new0(struct pla, 1);
    pla->predictions = predictions_new();
    return pla;
}

static void destroy(void *state) {
    struct pla *pla = state;
    key_map_clear_full(&pla->sightings, g_free);
    key_map_clear_full(&pla->stable, (GDestroyNotify)g_array_unref);
    g_clear_pointer(&pla->input, g_bytes_unref);
    predictions_free(pla->predictions);
    g_free(pla);
}

static uint64_t key_of(const struct trace_shared_access *seen) {
    uint64_t action = hash_roll(seen->access.site, seen->access.context);
    return hash_roll(hash_roll(action, seen->access.thread), seen->place ^ seen->locks);
}

static void predict(struct knowledge *knowledge, const struct run_request *request,
                    const struct trace_access *one, const struct trace_access *other) {
    struct trace_candidate candidate = {
        .first = *one,
        .second = *other,
        .id = hash_bug(BUG_RACE, hash_unordered(one->line_key, other->line_key)),
        .order = ORDER_SYNC};
    if (!candidates_add(knowledge->candidates, &candidate, request))
        return;
    knowledge_add_site(knowledge, one->site, false);
    knowledge_add_site(knowledge, other->site, false);
}

static void join(struct pla *pla, struct knowledge *knowledge, const struct run_request *request,
                 const struct trace_shared_access *seen) {
    GArray *others = key_map_get(&pla->stable, seen->place).pointer;
    if (!others && limit_is_reached(LIMIT_SEARCH_TABLES, pla->stable.set.count, MOST_PLACES))
        return;
    if (!others) {
        others = g_array_new(false, false, sizeof *seen);
        key_map_at(&pla->stable, seen->place)->pointer = others;
    }
    for (unsigned i = 0; i < others->len; i++) {
        const struct trace_shared_access *other =
            &g_array_index(others, struct trace_shared_access, i);
        if (key_of(other) == key_of(seen))
            return;
        if (other->access.thread != seen->access.thread && !(other->locks & seen->locks) &&
            (other->access.operation == OP_WRITE || seen->access.operation == OP_WRITE))
            predict(knowledge, request, &seen->access, &other->access);
    }
    if (!limit_is_reached(LIMIT_LEADS, others->len, MOST_PER_PLACE))
        g_array_append_val(others, *seen);
}

static void observe(void *state, struct knowledge *knowledge, struct observation *observation,
                    bool is_own) {
    struct pla *pla = state;
    if (!is_own || !(observation->request->plan->flags & PLAN_LIST_SHARED))
        return;
    if (knowledge->scenarios && observation->run->history)
        predictions_sample(pla->predictions, observation->run, pla->samples % PLA_SAMPLES);
    for (unsigned i = 0; !knowledge->scenarios && i < observation->shared_accesses.count; i++) {
        const struct trace_shared_access *seen = observation->shared_accesses.items[i];
        struct sighting *sighting = key_map_get(&pla->sightings, key_of(seen)).pointer;
        if (!sighting) {
            sighting = g_new0(struct sighting, 1);
            key_map_at(&pla->sightings, key_of(seen))->pointer = sighting;
        }
        if (sighting->last_run != knowledge->runs && ++sighting->samples == PLA_STABLE_SAMPLES)
            join(pla, knowledge, observation->request, seen);
        sighting->last_run = knowledge->runs;
    }
    if (!pla->input && observation->request->input)
        pla->input = g_bytes_ref(observation->request->input);
    if (++pla->samples % PLA_SAMPLES == 0) {
        key_map_clear_full(&pla->sightings, g_free);
        g_clear_pointer(&pla->input, g_bytes_unref);
    }
}

// The runs go by turns to samples, to predictions, and to edits, which stand for the fuzzer whose
// corpus PLA starts from. Returns false if this one is a sample.
static bool propose_scenario(struct pla *pla, struct knowledge *knowledge,
                             struct proposal *proposal) {
    unsigned turn = rng_below(&knowledge->rng, 3);
    if (turn == 0 && !pla->input)
        pla->input = scenarios_take_unsampled(knowledge->scenarios);
    if (turn == 0 && pla->input)
        return false;
    if (turn == 1 || (turn == 0 && predictions_untried(pla->predictions)))
        proposal->input = predictions_next(pla->predictions, knowledge, proposal->plan);
    if (!proposal->input) {
        knowledge_begin_walk(knowledge, proposal->plan);
        proposal->plan->flags |= PLAN_CHECK;
        proposal->input = scenarios_mutate(knowledge->scenarios);
    }
    return true;
}

static void propose(void *state, struct knowledge *knowledge, struct proposal *proposal) {
    struct pla *pla = state;
    if (knowledge->scenarios && propose_scenario(pla, knowledge, proposal))
        return;
    knowledge_begin_walk(knowledge, proposal->plan);
    proposal->plan->flags |= PLAN_CHECK | PLAN_LIST_SHARED;
    if (pla->input)
        proposal->input = g_bytes_ref(pla->input);
}

const struct strategy strategy_pla = {
    .create = create, .destroy = destroy, .observe = observe, .propose = propose};
