// fuzzer/search/search.h: which plan to run next. The AFL++ mutator and the built-in loop both
// drive it with two calls: give me the next plan; here is what that run did.
//
// It runs nothing itself. The probe, the strategies and the validation of candidates are all plans
// that it hands out, and with one seed and the same observations it hands out the same ones.
#pragma once

#include <jansson.h>

#include "common/execution/executor.h"
#include "fuzzer/search/knowledge/options.h"

struct search_progress {
    uint64_t pairs;             // Distinct concurrent call pairs.
    uint64_t candidates;        // Distinct race candidates that were never proven.
    uint32_t exhausted_periods; // The highest period bound searched in full, or 0.
    bool is_small;              // Its runs are short.
    bool is_probing;            // It still wants its first runs, whatever the input.
};

struct search;

// The names that `strategy` accepts, ended by NULL.
const char *const *search_strategy_names(void);

// Fails unless `names` will do as the options' `strategy`.
bool search_check_strategy(const char *names, GError **error);

// The name behind plan.origin.
const char *search_origin_name(const struct plan *plan);

struct search *search_new(const struct search_options *options);
void search_free(struct search *search);

// Fills `plan`. `parent` is the plan of the queue entry that the driver chose, or NULL. If the
// plan only makes sense with one input, returns a reference to it; otherwise NULL.
GBytes *search_next(struct search *search, const struct plan *parent, struct plan *plan);

// Gives a plan that it did not make what any run of this program needs to be quick.
void search_adapt(struct search *search, struct plan *plan);

// A plan for a run that is made for its input's sake. It counts edges, unless that is too dear, and
// has the same schedule each time, so that what differs is the input's doing. A scenario's varies.
void search_plan_for_input(struct search *search, struct plan *plan);

// NULL until a run has shown the program to be a <conzz.h> harness. From then on every plan comes
// with an input.
struct scenarios *search_scenarios(const struct search *search);

// From now on its plans may have anchors (common/format/plan.h), if the program is long. The
// whole runs that a verdict needs should fit into `seconds_left`.
void search_allow_branches(struct search *search, double seconds_left);

// Whether the next plan that is asked for with no `parent` will be a branch, or a survey for them.
bool search_wants_branch(const struct search *search);

// Takes any run, whoever made its plan. Returns true if it covered something new.
bool search_observe(struct search *search, const struct run_request *request,
                    const struct run *run);

// Takes the race candidates of a run of an exhaustive search, whose plan it cannot vary.
void search_observe_script(struct search *search, const struct run_request *request,
                           const struct run *run);

struct search_progress search_progress(const struct search *search);

// No more plans will be asked for. Counts the work that still waits as limits
// (common/format/limit.h).
void search_conclude(const struct search *search);

// Appends one JSON object for each of the best `limit` candidates that were never proven.
void search_list_candidates(const struct search *search, size_t limit, json_t *array);

// What the search has learnt, with its format version. Merging adds that to a search of the same
// target, to resume or to pass between workers; it fails on bytes that are not such a state.
GBytes *search_export(const struct search *search);
bool search_merge(struct search *search, GBytes *state, GError **error);
