// checker/state.h: what the files behind checker.h share. Nothing outside checker/ includes it.
//
// The way of a bug: a run shows it (sightings.c), or two runs do (verdicts.c); its replay makes
// it a proof; and filing.c stores that on the right shelf.
#pragma once

#include "checker/checker.h"
#include "checker/prove/polish.h"
#include "checker/store/baseline.h"
#include "checker/store/observed.h"
#include "checker/store/store.h"
#include "checker/store/suppressions.h"

// What is known of a bug id, so that most sightings cost one look-up.
enum standing {
    STANDING_OPEN,     // Never replayed, or it did not replay.
    STANDING_SLOW,     // Replays only with too long a hold.
    STANDING_UNSTEADY, // A finding whose witness does not always replay.
    STANDING_ORDERING, // A finding that an adjacent proof would improve.
    STANDING_SETTLED,  // A finding, suppressed, or of a kind that was not asked for.
};

struct memo {
    enum standing standing;
    uint64_t final_id; // What the id became in a replay; a crash's may change.
    uint64_t first_run;
    uint64_t sightings;
    unsigned attempts;
    bool is_queued;
};

struct checker {
    struct checker_options options;
    char *directory;
    struct describer *describer;
    struct suppressions *suppressions;
    struct observed *observed;
    struct baseline *baseline; // May be NULL.
    struct budget budget;

    GHashTable *memos;              // Bug id to struct memo.
    GHashTable *tests;              // Failure id to struct test (verdicts.c).
    GHashTable *credited;           // Hashes of a finding's id and a test that it lists.
    GHashTable *polished;           // Hashes of the variables of races that were worth the runs.
    GHashTable *counted;            // A stored finding's id to whether it counts.
    GHashTable *own_suppressions;   // Hashes of the texts that programs have supplied.
    GQueue sightings;               // Of struct sighting (sightings.c), waiting for their replay.
    struct executor *executor;      // During a call that was given one.
    uint64_t runs, ns, named_at_ns; // The campaign's runs so far, and their time.
    uint64_t named_at_run;
};

// checker.c
struct lab checker_lab(struct checker *checker, struct executor *executor);
uint64_t checker_run_count(const struct checker *checker);
struct memo *checker_memo(struct checker *checker, uint64_t id);

// sightings.c: queues the run's bugs that deserve a replay, and makes those replays.
void sightings_note(struct checker *checker, const struct run_request *request,
                    const struct run *run, bool is_own_run);
// Queues those of the executor's target that filing_unconfirmed() has stored as waiting.
void sightings_load_waiting(struct checker *checker);
void sightings_confirm(struct checker *checker, struct lab *lab);
void sightings_clear(struct checker *checker);

// verdicts.c: looks for a test that both passes and fails. May use the lab.
void verdicts_note(struct checker *checker, struct lab *lab, const struct run_request *request,
                   const struct run *run);
void verdicts_free_test(void *test);

// filing.c
enum standing filing_standing(const struct finding *finding);

// Stores the description apart, and returns true, if a suppression matches it.
bool filing_suppress(struct checker *checker, struct lab *lab, struct finding *finding);

// Stores a bug that did not replay, or that is waiting because no replay was made.
void filing_unconfirmed(struct checker *checker, struct lab *lab, struct finding *finding,
                        struct witness *witness, uint64_t first_run);

// Stores each proof where it belongs; then shrinks, weighs and announces the new findings.
// Frees what the proofs own.
void filing_submit(struct checker *checker, struct lab *lab, struct proof *proofs, size_t count);

// Lists the executor's test among those that reach a finding.
void filing_credit_test(struct checker *checker, struct lab *lab, uint64_t id);
