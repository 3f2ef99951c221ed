// From a proof to a finding: picks its shelf, stores it, and only then spends runs on making it
// easier to read, so that a campaign that is killed meanwhile loses nothing.
#include "checker/state.h"

#include "checker/report/text.h"
#include "common/format/hash.h"
#include "common/format/limit.h"

enum { MAX_TESTS_LISTED = 20 };

// Once the lab has an error, nothing more is stored.
#define STORE(lab, function, ...)                                                                  \
    ((lab)->is_stopped |= (lab)->error || !function(__VA_ARGS__, &(lab)->error), !(lab)->error)

static bool always_replays(const struct finding *finding) {
    return !*finding->undecided && finding->witness.replays_shown == finding->witness.replays;
}

enum standing filing_standing(const struct finding *finding) {
    if (!always_replays(finding))
        return STANDING_UNSTEADY;
    return finding->proof == PROOF_ORDERING ? STANDING_ORDERING : STANDING_SETTLED;
}

bool filing_suppress(struct checker *checker, struct lab *lab, struct finding *finding) {
    const char *entry = suppressions_match(checker->suppressions, finding);
    if (!entry)
        return false;
    finding->suppressed_by = finding_keep(finding, entry);
    (void)STORE(lab, store_add, checker->directory, SHELF_SUPPRESSED, finding, NULL, NULL);
    return true;
}

void filing_unconfirmed(struct checker *checker, struct lab *lab, struct finding *finding,
                        struct witness *witness, uint64_t first_run) {
    finding->first_run = first_run;
    witness_label(witness, finding);
    g_autoptr(finding_t) stored = store_load(checker->directory, SHELF_UNCONFIRMED, witness->id);
    if (stored && (stored->is_waiting || finding->is_waiting))
        (void)STORE(lab, store_update, checker->directory, SHELF_UNCONFIRMED, finding, witness);
    else
        (void)STORE(lab, store_add, checker->directory, SHELF_UNCONFIRMED, finding, witness, NULL);
}

static bool improves_on(const struct finding *finding, const struct finding *stored) {
    if (always_replays(finding) != always_replays(stored))
        return always_replays(finding);
    return stored->proof == PROOF_ORDERING && finding->proof == PROOF_ADJACENT;
}

// Returns true if the proof is now the stored finding.
static bool shelve(struct checker *checker, struct lab *lab, struct proof *proof) {
    const char *directory = checker->directory;
    uint64_t id = proof->bug.id;
    struct memo *memo = checker_memo(checker, id);
    g_autoptr(finding_t) stored = store_load(directory, SHELF_FINDINGS, id);
    memo->standing = stored ? filing_standing(stored) : STANDING_SETTLED;
    if (!kinds_include(checker->options.kinds, proof->bug.kind) ||
        filing_suppress(checker, lab, proof->finding))
        return false;

    if (stored)
        proof->first_run = stored->first_run;
    proof_record(proof);
    if (proof->bug.kind != BUG_RACE && proof->bug.stall_ns > checker->options.max_stall_ns) {
        if (!stored && STORE(lab, store_add, directory, SHELF_TIMING_DEPENDENT, proof->finding,
                             proof->witness, NULL))
            memo->standing = STANDING_SLOW;
        return false;
    }
    if (stored && !improves_on(proof->finding, stored))
        return false;
    memo->standing = filing_standing(proof->finding);
    if (stored) {
        finding_inherit_tests(proof->finding, stored);
        return STORE(lab, store_update, directory, SHELF_FINDINGS, proof->finding, proof->witness);
    }
    if (!STORE(lab, store_add, directory, SHELF_FINDINGS, proof->finding, proof->witness,
               &proof->is_new))
        return false;
    for (enum shelf shelf = SHELF_FIXED; shelf < SHELF_COUNT; shelf++)
        (void)STORE(lab, store_remove, directory, shelf, id);
    return proof->is_new;
}

// A slow program can spare few runs, so they go to the first race on each variable.
static bool deserves_polish(struct checker *checker, const struct lab *lab,
                            const struct finding *finding) {
    g_autofree char *storage = finding_storage(finding);
    return !lab->slow_run_ns || !storage || finding->kind != BUG_RACE ||
           g_hash_table_add(checker->polished, GSIZE_TO_POINTER(hash_text(storage)));
}

// Each experiment on a run that never ends would last until its time limit.
static void polish(struct checker *checker, struct lab *lab, struct proof *proof) {
    lab->has_refused = proof->is_endless || !deserves_polish(checker, lab, proof->finding);
    if (!lab->has_refused && proof_polish(lab, proof, checker->options.max_stall_ns)) {
        (void)STORE(lab, store_update, checker->directory, SHELF_FINDINGS, proof->finding,
                    proof->witness);
        checker_memo(checker, proof->bug.id)->standing = filing_standing(proof->finding);
    }
    limit_count(LIMIT_POLISH, lab->has_refused || lab->is_stopped);
}

static void announce(struct checker *checker, const struct finding *finding) {
    g_autofree char *caveat = baseline_caveat(checker->baseline, finding);
    if (caveat && checker->options.warn)
        checker->options.warn(checker->options.context, caveat);
    if (!checker->options.announce || baseline_has(checker->baseline, finding))
        return;
    g_autofree char *folder = store_path(checker->directory, SHELF_FINDINGS, finding->id);
    g_autofree char *report = report_text(finding, folder);
    checker->options.announce(checker->options.context, finding, report);
}

void filing_submit(struct checker *checker, struct lab *lab, struct proof *proofs, size_t count) {
    g_autofree bool *is_stored = g_new0(bool, count);
    for (size_t i = 0; i < count; i++)
        is_stored[i] = shelve(checker, lab, &proofs[i]);
    for (size_t i = 0; i < count; i++) {
        if (is_stored[i])
            polish(checker, lab, &proofs[i]);
        if (proofs[i].is_new)
            announce(checker, proofs[i].finding);
        finding_free(proofs[i].finding);
        witness_free(proofs[i].witness);
    }
}

void filing_credit_test(struct checker *checker, struct lab *lab, uint64_t id) {
    const char *test = executor_target(lab->executor)->name;
    void *key = GSIZE_TO_POINTER(hash_roll(id, hash_text(test)));
    if (checker_memo(checker, id)->standing < STANDING_UNSTEADY ||
        !g_hash_table_add(checker->credited, key))
        return;
    g_autoptr(finding_t) finding = store_load(checker->directory, SHELF_FINDINGS, id);
    if (!finding || finding->tests.count >= MAX_TESTS_LISTED)
        return;
    const char *name = finding_keep(finding, test);
    FOR_EACH_IN (listed, finding->tests)
        if (g_str_equal(*listed, name))
            return;
    LIST_ADD(finding->tests, name);
    (void)STORE(lab, store_update, checker->directory, SHELF_FINDINGS, finding, NULL);
}
