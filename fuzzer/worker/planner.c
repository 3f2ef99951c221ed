#include "fuzzer/worker/planner.h"

#include "common/format/plan_codec.h"
#include "common/format/scenario_text.h"
#include "fuzzer/search/scenarios/scenarios.h"

enum {
    // Without inputs, how long the search runs alone after each run of AFL++'s: many times the
    // round trip, which can cost more than a run.
    BATCH_NS = 4000000,
    // Of so many runs, AFL++ has one, and comparisons have one in twice as many. A scenario's edits
    // know its form, so bytes add little but arguments.
    TURNS_WITH_INPUTS = 2,
    TURNS_WITH_SCENARIOS = 16,
};

void planner_take_inputs(struct planner *planner, const GPtrArray *seeds, const GPtrArray *tokens,
                         uint64_t seed) {
    planner->corpus = corpus_new(seeds, tokens, seed);
    planner->comparisons = comparisons_new();
    for (unsigned i = seeds->len; i-- > 0;)
        comparisons_add_input(planner->comparisons, seeds->pdata[i]);
}

// Takes `input`, which may be NULL.
static void hold_input(struct planner *planner, GBytes *input) {
    g_clear_pointer(&planner->input, g_bytes_unref);
    if (input && planner->corpus)
        planner->input =
            g_bytes_new_from_bytes(input, 0, MIN(g_bytes_get_size(input), planner->max_input_size));
    g_bytes_unref(input);
}

// The plan's own input comes first, and then the corpus.
static void make_plan(struct planner *planner, const struct plan *parent) {
    bool is_probing = planner->corpus && search_progress(planner->search).is_probing;
    GBytes *input = search_next(planner->search, parent, &planner->plan);
    if (!input && planner->corpus && !search_scenarios(planner->search))
        input = corpus_next(planner->corpus, !is_probing);
    hold_input(planner, input);
}

static GBytes *make_afl_entry(void *context, const struct plan *parent) {
    struct planner *planner = context;
    make_plan(planner, parent);
    return plan_pack(&planner->plan, NULL);
}

// NULL unless the test is a harness.
static const struct catalog *catalog_of(const struct planner *planner) {
    const struct scenarios *scenarios = search_scenarios(planner->search);
    return scenarios ? scenarios_editor(scenarios).catalog : NULL;
}

// An edit of a scenario's text, or a change of its harness, may have left none.
static bool is_fit_to_run(const struct planner *planner, GBytes *input) {
    const struct catalog *catalog = catalog_of(planner);
    struct scenario scenario;
    return !catalog || scenario_from_input(input, &catalog->operations, &scenario, NULL);
}

// NULL if it is not fit to run.
static GBytes *entry_of_input(const struct planner *planner, GBytes *input) {
    const struct catalog *catalog = catalog_of(planner);
    struct scenario scenario;
    if (!catalog)
        return g_bytes_ref(input);
    return scenario_from_input(input, &catalog->operations, &scenario, NULL)
               ? catalog_encode(catalog, &scenario)
               : NULL;
}

static GBytes *input_of_entry(const struct planner *planner, GBytes *entry) {
    const struct catalog *catalog = catalog_of(planner);
    struct scenario scenario;
    if (!catalog)
        return g_bytes_ref(entry);
    catalog_decode(catalog, entry, &scenario);
    return scenarios_write(search_scenarios(planner->search), &scenario);
}

// Takes `input`. Returns false if that is NULL, or unfit.
static bool run_input(struct planner *planner, GBytes *input, enum run_source source) {
    if (input && !is_fit_to_run(planner, input))
        g_clear_pointer(&input, g_bytes_unref);
    if (!input)
        return false;
    hold_input(planner, input);
    search_plan_for_input(planner->search, &planner->plan);
    planner->source = source;
    planner->is_from_search = false;
    return true;
}

static bool take_input(struct planner *planner, GError **death) {
    const struct catalog *catalog = catalog_of(planner);
    unsigned turns = catalog ? TURNS_WITH_SCENARIOS : TURNS_WITH_INPUTS;
    unsigned turn = (unsigned)(planner->turns++ % (2 * (uint64_t)turns));
    if (catalog && turn % 2 &&
        run_input(planner, corpus_next_untried(planner->corpus), SOURCE_STORE))
        return true;
    if (planner->afl && turn % turns == 0) {
        bool is_offer;
        g_autoptr(GBytes) entry = afl_instance_next(planner->afl, &is_offer, death);
        return entry && run_input(planner, input_of_entry(planner, entry), SOURCE_AFL);
    }
    return turn == 1 && (!catalog || catalog->has_wide_range) &&
           run_input(planner, comparisons_next(planner->comparisons), SOURCE_COMPARISONS);
}

// Validation must not wait for the end of one of AFL++'s own stages, so the search gets at least
// every other run.
static bool take_plan(struct planner *planner, GError **death) {
    if (!planner->afl || !planner->is_from_search || planner->batch_ns < BATCH_NS)
        return false;
    g_autoptr(GBytes) entry = afl_instance_next(planner->afl, &planner->is_from_search, death);
    if (!entry)
        return false;
    hold_input(planner, plan_unpack(entry, &planner->plan, NULL));
    if (!planner->is_from_search)
        search_adapt(planner->search, &planner->plan);
    planner->source = SOURCE_AFL;
    return true;
}

bool planner_next(struct planner *planner, GError **error) {
    GError *death = NULL;
    // AFL++ would repeat a branch when its snapshot is long gone.
    if (!search_progress(planner->search).is_probing && !search_wants_branch(planner->search) &&
        (planner->corpus ? take_input(planner, &death) : take_plan(planner, &death)))
        return true;
    make_plan(planner, NULL);
    planner->source = SOURCE_SEARCH;
    planner->is_from_search = true;
    if (!death)
        return true;
    g_clear_pointer(&planner->afl, afl_instance_free);
    g_propagate_error(error, death);
    return false;
}

struct run_request planner_request(const struct planner *planner) {
    return (struct run_request){.plan = &planner->plan,
                                .input = planner->input,
                                .lists_comparisons = planner->source == SOURCE_COMPARISONS};
}

void planner_answer(struct planner *planner, const struct run *run) {
    planner->batch_ns = (planner->source == SOURCE_AFL ? 0 : planner->batch_ns) + run->wall_ns;
    if (planner->source == SOURCE_AFL)
        afl_instance_answer(planner->afl, run);
    else if (planner->source == SOURCE_COMPARISONS)
        comparisons_observe(planner->comparisons, run);
}

bool planner_observe_input(struct planner *planner, const struct run *run) {
    if (!planner->input || !corpus_observe(planner->corpus, planner->input, run))
        return false;
    comparisons_add_input(planner->comparisons, planner->input);
    g_autoptr(GBytes) entry = planner->afl && planner->source != SOURCE_AFL
                                  ? entry_of_input(planner, planner->input)
                                  : NULL;
    if (entry)
        afl_instance_offer(planner->afl, entry);
    return true;
}

bool planner_start_afl(struct planner *planner, struct afl_settings settings, GError **error) {
    g_autoptr(GPtrArray) inputs = planner->corpus ? corpus_list(planner->corpus) : NULL;
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (unsigned i = 0; inputs && i < inputs->len; i++) {
        GBytes *entry = entry_of_input(planner, inputs->pdata[i]);
        if (entry)
            g_ptr_array_add(entries, entry);
    }
    settings.inputs = inputs ? entries : NULL;
    settings.trims = inputs && !catalog_of(planner);
    planner->afl = afl_instance_start(&settings, make_afl_entry, planner, error);
    return planner->afl != NULL;
}

void planner_clear(struct planner *planner) {
    g_clear_pointer(&planner->afl, afl_instance_free);
    g_clear_pointer(&planner->search, search_free);
    g_clear_pointer(&planner->exhaustive, exhaustive_free);
    g_clear_pointer(&planner->corpus, corpus_free);
    g_clear_pointer(&planner->comparisons, comparisons_free);
    g_clear_pointer(&planner->input, g_bytes_unref);
}
