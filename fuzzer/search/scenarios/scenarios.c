#include "fuzzer/search/scenarios/scenarios.h"

#include "common/format/scenario_text.h"
#include "fuzzer/search/knowledge/bitmap.h"
#include "fuzzer/search/scenarios/rarity.h"

enum {
    MOST_KEPT = 4096,
    TOURNAMENT = 32,          // Entries compared for one choice.
    LEAST_ACCESSES = 1 << 10, // What any run costs, in accesses.
    // They share most of their sequential runs, and a bug may need one schedule in several.
    RUNS_PER_SCENARIO = 4,
    UNCHANGED_ODDS = 4,
    DRAWN_ODDS = 3, // Many bugs need no rare state, and only variety finds those.
    LEAST_USED_ODDS = 3,
    OWN_END_ODDS = 4,
    RESULT_CLASSES = 4, // Results from 0 up to this are told apart.
};

struct kept {
    GBytes *input;
    uint64_t accesses;
    struct rarity_marks marks;
    uint64_t uses;
};

struct scenarios {
    struct catalog catalog;
    struct rng *rng;
    GArray *kept;     // Of struct kept.
    GQueue unsampled; // Of GBytes, which `kept` owns.
    // Its own, since a resumed search knows the coverage but must find the scenarios again.
    uint8_t edge_ranges[BITMAP_EDGES_SIZE], aliases[BITMAP_ALIASES_SIZE];
    struct key_set meetings;
    struct rarity rarity;
    GBytes *current;
    unsigned runs_left;
};

struct scenarios *scenarios_new(const struct scenario_operations *operations, struct rng *rng) {
    struct scenarios *scenarios = g_new0(struct scenarios, 1);
    catalog_init(&scenarios->catalog, operations);
    scenarios->rng = rng;
    scenarios->kept = g_array_new(false, false, sizeof(struct kept));
    return scenarios;
}

static struct kept *kept_at(const struct scenarios *scenarios, unsigned index) {
    return &g_array_index(scenarios->kept, struct kept, index);
}

void scenarios_free(struct scenarios *scenarios) {
    for (unsigned i = 0; i < scenarios->kept->len; i++)
        g_bytes_unref(kept_at(scenarios, i)->input);
    g_array_unref(scenarios->kept);
    g_queue_clear(&scenarios->unsampled);
    key_set_clear(&scenarios->meetings);
    g_bytes_unref(scenarios->current);
    catalog_clear(&scenarios->catalog);
    g_free(scenarios);
}

struct editor scenarios_editor(const struct scenarios *scenarios) {
    return (struct editor){&scenarios->catalog, scenarios->rng};
}

GBytes *scenarios_write(const struct scenarios *scenarios, struct scenario *scenario) {
    edit_finish(scenarios_editor(scenarios), scenario);
    return scenario_to_input(scenario, &scenarios->catalog.operations);
}

static uint64_t outcome_of(const struct past_call *call) {
    return (uint64_t)call->made->call.operation << 8 |
           (uint64_t)(CLAMP(call->result, -1, RESULT_CLASSES) + 1);
}

// A *meeting* is two operations that overlapped, with roughly what each returned. It tells states
// apart that take the same edges, such as an empty queue and one with an item.
static bool absorb_meetings(struct scenarios *scenarios, const struct call_history *history) {
    bool has_news = false;
    const struct past_call *end = history->calls + history->count;
    for (const struct past_call *one = history->calls; one < end; one++)
        for (const struct past_call *other = one + 1; other < end && other->began < one->returned;
             other++)
            has_news |= key_set_add(&scenarios->meetings,
                                    hash_unordered(outcome_of(one), outcome_of(other)));
    return has_news;
}

static void keep(struct scenarios *scenarios, const struct run *run,
                 const struct rarity_marks *marks, bool has_new_code) {
    struct scenario scenario;
    call_history_scenario(run->history, &scenario);
    struct kept kept = {
        .input = scenarios_write(scenarios, &scenario), .accesses = run->accesses, .marks = *marks};
    g_array_append_val(scenarios->kept, kept);
    if (has_new_code)
        g_queue_push_head(&scenarios->unsampled, kept.input);
}

bool scenarios_observe(struct scenarios *scenarios, const struct run *run) {
    const struct call_history *history = run->history;
    if (history->operations.count != scenarios->catalog.operations.count)
        return false;
    catalog_learn(&scenarios->catalog, history);
    bool has_new_code =
        run->edge_counts &&
        bitmap_absorb_counts(scenarios->edge_ranges, run->edge_counts, BITMAP_EDGES_SIZE);
    struct rarity_marks marks = {0};
    if (run->edge_counts)
        marks = rarity_count(&scenarios->rarity, run->edge_counts);
    bool has_news = absorb_meetings(scenarios, history);
    has_news |= bitmap_absorb(scenarios->aliases, run->bitmap + BITMAP_ALIASES_START,
                              BITMAP_ALIASES_SIZE) != 0;
    if (!(has_new_code || has_news) || !history->count ||
        limit_is_reached(LIMIT_SEARCH_TABLES, scenarios->kept->len,
                         has_new_code ? MOST_KEPT : MOST_KEPT / 2))
        return false;
    keep(scenarios, run, &marks, has_new_code);
    return true;
}

GBytes *scenarios_draw(const struct scenarios *scenarios) {
    struct scenario scenario;
    edit_draw(scenarios_editor(scenarios), &scenario);
    return scenarios_write(scenarios, &scenario);
}

// Its own uses always count, since it may seldom take its rare edge again.
static double wear(const struct scenarios *scenarios, const struct kept *kept, bool by_rarity) {
    uint64_t others = by_rarity ? rarity_least_runs(&scenarios->rarity, &kept->marks) : 1;
    return (double)(others + kept->uses) * (double)(kept->accesses + LEAST_ACCESSES);
}

static struct kept *any_kept(const struct scenarios *scenarios) {
    return kept_at(scenarios, rng_below(scenarios->rng, scenarios->kept->len));
}

// Those that were kept for a count or a meeting may have no rare edge, and get a share of their
// own.
static GBytes *choose_kept(const struct scenarios *scenarios) {
    bool by_rarity = !rng_one_in(scenarios->rng, LEAST_USED_ODDS);
    struct kept *best = any_kept(scenarios);
    for (unsigned round = 1; round < TOURNAMENT; round++) {
        struct kept *rival = any_kept(scenarios);
        best = wear(scenarios, rival, by_rarity) < wear(scenarios, best, by_rarity) ? rival : best;
    }
    best->uses++;
    return best->input;
}

GBytes *scenarios_mutate(struct scenarios *scenarios) {
    const struct scenario_operations *operations = &scenarios->catalog.operations;
    struct scenario scenario, donor;
    if (!scenarios->kept->len || rng_one_in(scenarios->rng, DRAWN_ODDS) ||
        !scenario_from_input(choose_kept(scenarios), operations, &scenario, NULL) ||
        !scenario_from_input(any_kept(scenarios)->input, operations, &donor, NULL))
        edit_draw(scenarios_editor(scenarios), &scenario);
    else
        edit_mutate(scenarios_editor(scenarios), &scenario, &donor);
    if (!rng_one_in(scenarios->rng, OWN_END_ODDS))
        edit_observe(scenarios_editor(scenarios), &scenario);
    return scenarios_write(scenarios, &scenario);
}

GBytes *scenarios_next(struct scenarios *scenarios) {
    if (!scenarios->runs_left) {
        g_bytes_unref(scenarios->current);
        scenarios->current = scenarios->kept->len && rng_one_in(scenarios->rng, UNCHANGED_ODDS)
                                 ? g_bytes_ref(choose_kept(scenarios))
                                 : scenarios_mutate(scenarios);
        scenarios->runs_left = RUNS_PER_SCENARIO;
    }
    scenarios->runs_left--;
    return g_bytes_ref(scenarios->current);
}

GBytes *scenarios_take_unsampled(struct scenarios *scenarios) {
    GBytes *input = g_queue_pop_head(&scenarios->unsampled);
    return input ? g_bytes_ref(input) : NULL;
}
