#include "checker/prove/proof.h"

#include "checker/prove/anchored.h"
#include "checker/prove/fewest_calls.h"
#include "checker/prove/impact.h"
#include "checker/prove/minimise.h"
#include "checker/prove/weakness.h"
#include "common/execution/build_files.h"

void witness_label(struct witness *witness, const struct finding *finding) {
    witness->id = finding->id;
    witness->kind = finding->kind;
    witness->build = target_build_id(witness->target);
}

void proof_record(struct proof *proof) {
    const struct witness *witness = proof->witness;
    witness_label(proof->witness, proof->finding);
    proof->finding->first_run = proof->first_run;
    proof->finding->witness = (struct witness_facts){
        .is_known = true,
        .forced_switches = decisions_forced(witness->decisions, proof->bug.decisions),
        .faults = witness->plan.fault_count,
        .input_bytes = witness->input ? g_bytes_get_size(witness->input) : 0,
        .replays = proof->replays,
        .replays_shown = proof->replays_shown,
        .is_unsteady = proof->is_unsteady};
}

bool proof_adopt(struct runner *runner, struct proof *proof, struct witness *shrunk,
                 uint64_t max_stall_ns) {
    g_autoptr(finding_t) finding = NULL;
    struct bug found;
    bool is_unsteady = false;
    unsigned replays = 0;
    do {
        struct run run;
        runner_charge_next_run(runner);
        if (!runner_replay(runner, shrunk, PLAN_DESCRIBE, &run) ||
            !replay_shows(runner, &run, &proof->bug, max_stall_ns, &found))
            return false;
        if (!finding) {
            finding = describe_bug(runner->describer, runner->executor, &run, &found);
            witness_take_choices(shrunk, &run);
        }
        is_unsteady |= run_is_unsteady(&run);
    } while (++replays < (is_unsteady ? UNSTEADY_REPLAYS : 1));

    finding_inherit(finding, proof->finding);
    finding->id = proof->finding->id;
    finding_free(proof->finding);
    witness_free(proof->witness);
    proof->finding = g_steal_pointer(&finding);
    proof->witness = shrunk;
    proof->bug.decisions = found.decisions;
    proof->replays = proof->replays_shown = replays;
    proof->is_unsteady = is_unsteady;
    proof_record(proof);
    return true;
}

bool proof_weigh_and_shrink(struct runner *runner, struct proof *proof, uint64_t max_stall_ns) {
    bool has_fewer_calls = fewest_calls_seek(runner, proof, max_stall_ns);
    if (proof->bug.kind == BUG_RACE)
        impact_measure(runner, proof->witness, proof->finding);
    bool is_minimal;
    struct witness *rest = anchored_split(proof->witness);
    struct witness *shrunk = minimise(runner, rest ? rest : proof->witness, &proof->bug,
                                      proof->finding, max_stall_ns, &is_minimal);
    if (shrunk && rest)
        anchored_join(shrunk, proof->witness);
    witness_free(rest);
    if (shrunk)
        anchored_try_without(runner, shrunk, &proof->bug, max_stall_ns);
    if (shrunk && proof_adopt(runner, proof, shrunk, max_stall_ns)) {
        proof->finding->witness.is_minimal = is_minimal;
        weakness_explain(runner, proof, max_stall_ns);
        return true;
    }
    witness_free(shrunk);
    return has_fewer_calls || proof->finding->impact.effect != EFFECT_NOT_WEIGHED;
}
