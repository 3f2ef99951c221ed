// Finds tests whose result depends on the schedule: one run passes and another fails under the
// same conditions, and each does so again whenever it is replayed.
#include "checker/state.h"

#include "common/hash.h"
#include "common/plan_codec.h"

// A test that fails at random for some other reason survives five replays of each run once in a
// thousand attempts.
enum { REPLAYS = 5, MAX_ATTEMPTS = 4, CROSS_CHECK_EVERY = 8 };

struct example {
    struct witness *witness; // NULL if there is none yet.
    uint64_t conditions;
    uint64_t run_number;
};

struct test {
    struct example passing, failing;
    uint64_t passes, failures;
    unsigned attempts;
    bool is_tallied[2]; // By whether it passed.
};

static void forget_examples(struct test *test) {
    g_clear_pointer(&test->passing.witness, witness_free);
    g_clear_pointer(&test->failing.witness, witness_free);
}

void verdicts_free_test(void *test) {
    forget_examples(test);
    g_free(test);
}

// Everything but the schedule.
static uint64_t conditions_of(const struct run_request *request) {
    const struct plan *plan = request->plan;
    size_t size = 0;
    const void *input = request->input ? g_bytes_get_data(request->input, &size) : NULL;
    uint64_t faults = hash_bytes(plan->faults, plan->fault_count * sizeof *plan->faults);
    return hash_roll(hash_roll(hash_bytes(size ? input : "", size), faults), plan->cpus);
}

static void keep(struct checker *checker, struct example *example,
                 const struct run_request *request, const struct run *run) {
    witness_free(example->witness);
    *example = (struct example){witness_of_run(executor_target(checker->executor), request, run),
                                conditions_of(request), checker_run_count(checker)};
}

// A planned fault may lie on a path that only some schedules take.
static uint64_t faults_taken(const struct run *run) {
    uint64_t sum = 0;
    struct trace_record record;
    for (struct trace_reader reader = trace_read(run->trace, run->trace_size);
         trace_next(&reader, &record);) {
        const struct trace_fault_point *fault = record.body;
        if (record.type == TRACE_FAULT_POINT && fault->failed)
            sum += hash_roll(fault->point, fault->visit);
    }
    return sum;
}

static bool replay_both(struct checker *checker, struct lab *lab, const struct test *test,
                        struct proof *proof) {
    uint32_t flags = test->failing.witness->plan.fault_count ? PLAN_LIST_FAULTS : 0;
    struct run run;
    for (; proof->replays < REPLAYS; proof->replays++) {
        if (!lab_replay(lab, test->failing.witness, flags | PLAN_DESCRIBE, &run) ||
            !run_is_failure(&run) || run.stall_ns > checker->options.max_stall_ns)
            return false;
        uint64_t faults = faults_taken(&run);
        proof->is_unsteady |= run_is_unsteady(&run);
        if (!proof->finding) {
            proof->bug = bug_of_failure(executor_target(lab->executor), &run);
            proof->finding = describe_bug(lab->describer, lab->executor, &run, &proof->bug);
        }
        if (!lab_replay(lab, test->passing.witness, flags, &run) || run.verdict != VERDICT_PASSED ||
            faults_taken(&run) != faults)
            return false;
    }
    proof->replays_shown = proof->replays;
    return true;
}

static void confirm(struct checker *checker, struct lab *lab, struct test *test, uint64_t id) {
    g_autoptr(json_t) stored = store_load(checker->directory, SHELF_FINDINGS, id);
    struct proof proof = {.first_run = test->failing.run_number};
    test->attempts++;
    if (stored) {
        test->attempts = MAX_ATTEMPTS;
    } else if (replay_both(checker, lab, test, &proof)) {
        test->attempts = MAX_ATTEMPTS;
        proof.witness = g_steal_pointer(&test->failing.witness);
        filing_submit(checker, lab, &proof, 1);
    } else {
        if (proof.finding && !lab->is_stopped && !test->failing.witness->plan.fault_count)
            filing_unconfirmed(checker, lab, proof.finding, test->failing.witness, proof.first_run);
        json_decref(proof.finding);
    }
    forget_examples(test);
}

// Mutated inputs seldom come twice, so this one is tried under a schedule that passed with another.
static void cross_check(struct checker *checker, struct lab *lab, struct test *test) {
    const struct witness *failing = test->failing.witness;
    struct plan plan;
    plan_copy(&plan, &test->passing.witness->plan);
    memcpy(plan.faults, failing->plan.faults, sizeof plan.faults);
    plan.fault_count = failing->plan.fault_count;
    plan.cpus = failing->plan.cpus;
    struct run run;
    if (lab_may_run(lab) && lab_explore(lab, &plan, failing->input, &run) &&
        run.verdict == VERDICT_PASSED)
        keep(checker, &test->passing, &(struct run_request){&plan, failing->input, NULL}, &run);
}

static struct test *find_test(struct checker *checker, uint64_t id) {
    struct test *test = g_hash_table_lookup(checker->tests, GSIZE_TO_POINTER(id));
    if (!test) {
        test = g_new0(struct test, 1);
        g_hash_table_insert(checker->tests, GSIZE_TO_POINTER(id), test);
    }
    return test;
}

void verdicts_note(struct checker *checker, struct lab *lab, const struct run_request *request,
                   const struct run *run) {
    bool has_passed = run->verdict == VERDICT_PASSED;
    if (!has_passed && (!run_is_failure(run) || run->stall_ns > checker->options.max_stall_ns))
        return;
    const struct target *target = executor_target(lab->executor);
    uint64_t id = bug_of_failure(target, run).id;
    struct test *test = find_test(checker, id);
    if (!test->is_tallied[has_passed] && (has_passed || request->plan->fault_count == 0)) {
        test->is_tallied[has_passed] = true;
        observed_add_verdict(checker->observed, target, has_passed);
    }
    if (!kinds_include(checker->options.kinds, BUG_FAILURE) || test->attempts >= MAX_ATTEMPTS)
        return;

    struct example *own = has_passed ? &test->passing : &test->failing;
    const struct example *opposite = has_passed ? &test->failing : &test->passing;
    uint64_t count = has_passed ? test->passes++ : test->failures++;
    if (own->witness && !opposite->witness && count % CROSS_CHECK_EVERY != 0)
        return;
    uint64_t conditions = conditions_of(request);
    bool is_opposed = opposite->witness && opposite->conditions == conditions;
    bool is_due = count % CROSS_CHECK_EVERY == 0 && own->conditions != conditions;
    if (own->witness && !is_opposed && !is_due)
        return;
    keep(checker, own, request, run);
    if (!is_opposed && !has_passed && opposite->witness)
        cross_check(checker, lab, test);
    if (opposite->witness && opposite->conditions == conditions)
        confirm(checker, lab, test, id);
}
