// At the start of a resumed campaign: which of the folder's findings has a rebuild cured?
#include "checker/state.h"

#include <inttypes.h>

#include "checker/prove/evidence.h"
#include "checker/prove/recheck.h"
#include "common/execution/build_files.h"

// The campaign that follows searches on, so this search is brief.
static const struct effort effort = {.runs = 100, .seconds = 2, .longest_seconds = 60};

static bool is_same_test(const struct target *one, const struct target *other) {
    if (one->name || other->name)
        return g_strcmp0(one->name, other->name) == 0;
    // The build may have moved, as it does between two jobs of a CI service.
    g_autofree char *program = g_path_get_basename(one->argv[0]);
    g_autofree char *other_program = g_path_get_basename(other->argv[0]);
    return g_str_equal(program, other_program) &&
           g_strv_equal((const char *const *)one->argv + 1, (const char *const *)other->argv + 1);
}

// Stores the bug as this build shows it: its lines may have moved, and an edit changes its id.
static bool refresh(struct checker *checker, const struct finding *stored,
                    const struct witness *old, const struct recheck *result, GError **error) {
    finding_inherit(result->finding, stored);
    struct witness witness = result->witness ? *result->witness : *old;
    witness.target = (struct target *)executor_target(checker->executor);
    witness.id = result->finding->id;
    witness.kind = old->kind;
    witness.build = target_build_id(witness.target);
    if (result->witness) {
        result->finding->witness.forced_switches = decisions_forced(witness.decisions, UINT32_MAX);
        result->finding->witness.is_minimal = false;
    }
    if (witness.id == old->id)
        return store_update(checker->directory, SHELF_FINDINGS, result->finding, &witness, error);
    return store_add(checker->directory, SHELF_FINDINGS, result->finding, &witness, NULL, error) &&
           store_remove(checker->directory, SHELF_FINDINGS, old->id, error);
}

static bool has_newer_code(const struct checker *checker, enum shelf shelf,
                           const struct finding *stored) {
    g_autofree char *folder = store_path(checker->directory, shelf, stored->id);
    return evidence_has_newer_code(stored, folder);
}

// Whether the two differ in where the bug is, or in what a fix would be judged against.
static bool is_outdated(const struct finding *stored, const struct finding *now) {
    return stored->id != now->id || *stored->undecided ||
           !finding_has_same_locations(stored, now) ||
           !circumstances_are_same(&stored->run, &now->run);
}

static bool keep_undecided(struct checker *checker, struct finding *stored, const char *reason,
                           GError **error) {
    g_autofree char *warning = g_strdup_printf(
        "%s [%016" PRIx64 "] did not replay, but it stays: %s", stored->title, stored->id, reason);
    if (checker->options.warn)
        checker->options.warn(checker->options.context, warning);
    stored->undecided = finding_keep(stored, reason);
    return store_update(checker->directory, SHELF_FINDINGS, stored, NULL, error);
}

// A slow program may have dozens of findings, and replaying them must not use up the campaign.
static bool can_afford(struct checker *checker, struct lab *lab, bool is_same_build) {
    if (!lab->slow_run_ns)
        return true;
    if (!is_same_build)
        return lab_may_run(lab);
    checker->budget.ns -= (int64_t)lab->slow_run_ns;
    bool can = checker->budget.ns > 0 && lab_may_run(lab);
    checker->budget.ns = MAX(checker->budget.ns, 0);
    return can;
}

// "Fixed" rests on the same search however few of the campaign's runs are left. Its deadline holds.
static struct recheck recheck_in_full(struct lab *lab, const struct stored *stored) {
    bool (*has_time)(void *) = lab->has_time;
    lab->has_time = NULL;
    struct recheck result = recheck(lab, stored, &effort);
    lab->has_time = has_time;
    return result;
}

static bool retry_finding(struct checker *checker, struct lab *lab, const struct witness *witness,
                          GError **error) {
    g_autoptr(finding_t) stored = store_load(checker->directory, SHELF_FINDINGS, witness->id);
    if (!stored)
        return true;
    bool is_same_build = witness->build == target_build_id(executor_target(lab->executor)) &&
                         !has_newer_code(checker, SHELF_FINDINGS, stored);
    if (!kinds_include(checker->options.kinds, witness->kind) ||
        suppressions_match(checker->suppressions, stored) ||
        !can_afford(checker, lab, is_same_build))
        return true;
    g_autofree char *folder = store_path(checker->directory, SHELF_FINDINGS, witness->id);
    struct recheck result = recheck_in_full(lab, &(struct stored){witness, stored, folder});
    bool may_be_chance = is_same_build && stored->witness.is_unsteady;
    const char *reason = result.obstacle ? result.obstacle : result.doubt;
    bool ok = lab_finish(lab, error);
    if (ok && !lab->is_stopped && result.finding) {
        if (!is_same_build || result.witness || is_outdated(stored, result.finding))
            ok = refresh(checker, stored, witness, &result, error);
    } else if (ok && !lab->is_stopped && !may_be_chance) {
        ok = reason
                 ? keep_undecided(checker, stored, reason, error)
                 : store_move(checker->directory, SHELF_FINDINGS, SHELF_FIXED, witness->id, error);
    }
    recheck_clear(&result);
    return ok;
}

static bool retry_shelf(struct checker *checker, struct lab *lab, enum shelf shelf,
                        GError **error) {
    const struct target *target = executor_target(lab->executor);
    g_autoptr(GArray) ids = store_list(checker->directory, shelf);
    bool ok = true;
    for (guint i = 0; ok && !lab->is_stopped && i < ids->len; i++) {
        uint64_t id = g_array_index(ids, uint64_t, i);
        g_autofree char *folder = store_path(checker->directory, shelf, id);
        g_autofree char *path = g_build_filename(folder, WITNESS_FILE, NULL);
        struct witness *witness = witness_load(path, NULL);
        if (witness && is_same_test(witness->target, target)) {
            if (shelf == SHELF_FINDINGS)
                ok = retry_finding(checker, lab, witness, error);
            else if (witness->build != target_build_id(target))
                ok = store_remove(checker->directory, shelf, id, error);
        }
        witness_free(witness);
    }
    return ok;
}

// They have no witness to try. One that the new code still has will be seen and stored again.
static bool forget_suppressed(struct checker *checker, GError **error) {
    g_autoptr(GArray) ids = store_list(checker->directory, SHELF_SUPPRESSED);
    for (guint i = 0; i < ids->len; i++) {
        uint64_t id = g_array_index(ids, uint64_t, i);
        g_autoptr(finding_t) stored = store_load(checker->directory, SHELF_SUPPRESSED, id);
        if (stored && has_newer_code(checker, SHELF_SUPPRESSED, stored) &&
            !store_remove(checker->directory, SHELF_SUPPRESSED, id, error))
            return false;
    }
    return true;
}

bool checker_retry(struct checker *checker, struct executor *executor, GError **error) {
    struct lab lab = checker_lab(checker, executor);
    lab.budget = NULL;
    lab.on_run = NULL;
    return retry_shelf(checker, &lab, SHELF_FINDINGS, error) &&
           retry_shelf(checker, &lab, SHELF_TIMING_DEPENDENT, error) &&
           retry_shelf(checker, &lab, SHELF_UNCONFIRMED, error) &&
           forget_suppressed(checker, error);
}
