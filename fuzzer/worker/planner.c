#include "fuzzer/worker/planner.h"

#include "common/format/plan_codec.h"

// Takes `input`, which may be NULL.
static void hold_input(struct planner *planner, GBytes *input) {
    g_clear_pointer(&planner->input, g_bytes_unref);
    if (input && planner->corpus)
        planner->input =
            g_bytes_new_from_bytes(input, 0, MIN(g_bytes_get_size(input), planner->max_input_size));
    g_bytes_unref(input);
}

// The plan's own input comes first, then `suggested` (may be NULL), then the corpus.
static void make_plan(struct planner *planner, const struct plan *parent, GBytes *suggested) {
    bool is_probing = planner->corpus && search_progress(planner->search).is_probing;
    GBytes *input = search_next(planner->search, parent, &planner->plan);
    if (!input && suggested)
        input = g_bytes_ref(suggested);
    if (!input && planner->corpus)
        input = corpus_next(planner->corpus, !is_probing);
    hold_input(planner, input);
}

static GBytes *make_afl_entry(void *context, const struct plan *parent, GBytes *input,
                              bool is_mutant) {
    struct planner *planner = context;
    // Most of AFL++'s mutations miss a short input and hit its plan, so the corpus lends its own.
    bool keeps_input =
        is_mutant || !planner->corpus || rng_one_in(&planner->rng, CORPUS_UNCHANGED_ONE_IN);
    make_plan(planner, parent, keeps_input ? input : NULL);
    return plan_pack(&planner->plan, planner->input);
}

bool planner_next(struct planner *planner, GError **error) {
    GError *death = NULL;
    g_autoptr(GBytes) entry = NULL;
    // Validation must not wait for the end of one of AFL++'s own stages, so the search gets at
    // least every other run. AFL++ would repeat a branch when its snapshot is long gone.
    if (planner->afl && planner->is_from_search && !search_wants_branch(planner->search))
        entry = afl_instance_next(planner->afl, &planner->is_from_search, &death);
    planner->is_from_afl = entry != NULL;
    if (entry) {
        hold_input(planner, plan_unpack(entry, &planner->plan, NULL));
        if (!planner->is_from_search)
            search_adapt(planner->search, &planner->plan);
        return true;
    }
    make_plan(planner, NULL, NULL);
    planner->is_from_search = true;
    if (!death)
        return true;
    g_clear_pointer(&planner->afl, afl_instance_free);
    g_propagate_error(error, death);
    return false;
}

void planner_answer(struct planner *planner, const struct run *run) {
    if (planner->is_from_afl)
        afl_instance_answer(planner->afl, run->bitmap);
}

bool planner_start_afl(struct planner *planner, struct afl_settings settings, GError **error) {
    g_autoptr(GPtrArray) inputs = planner->corpus ? corpus_list(planner->corpus) : NULL;
    settings.inputs = inputs;
    planner->afl = afl_instance_start(&settings, make_afl_entry, planner, error);
    return planner->afl != NULL;
}

void planner_clear(struct planner *planner) {
    g_clear_pointer(&planner->afl, afl_instance_free);
    g_clear_pointer(&planner->search, search_free);
    g_clear_pointer(&planner->exhaustive, exhaustive_free);
    g_clear_pointer(&planner->corpus, corpus_free);
    g_clear_pointer(&planner->input, g_bytes_unref);
}
