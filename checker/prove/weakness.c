#include "checker/prove/weakness.h"

#include "checker/prove/repair.h"
#include "checker/prove/witnesses.h"

enum {
    SPARE_WITNESSES = 3, // Each tries a repair in one run.
    // Half a repair only makes the bug rarer. So a search gets this many scheduling points, within
    // the bounds on its runs, before it "no longer finds" it.
    SEARCH_STEPS = 400000,
    STEPS_PER_START = 100,
    FEWEST_RUNS = 100,
    MOST_REPAIRS_TRIED = 6,
};

static void free_witness(void *witness) { witness_free(witness); }

static enum memory_model model_of(const struct hunt *hunt) {
    return memory_model_of(hunt->proof->witness->plan.memory);
}

static void gather_witnesses(struct hunt *hunt, GPtrArray *witnesses, unsigned runs) {
    for (struct witness *spare;
         witnesses->len <= SPARE_WITNESSES && (spare = hunt_search(hunt, model_of(hunt), &runs));)
        g_ptr_array_add(witnesses, spare);
}

static bool shows_on_x86(struct hunt *hunt, const GPtrArray *witnesses, unsigned runs) {
    for (guint i = 0; model_of(hunt) != MODEL_X86 && i < witnesses->len; i++) {
        struct witness witness = *(struct witness *)witnesses->pdata[i];
        witness.plan.memory = memory_with_model(witness.plan.memory, MODEL_X86);
        if (hunt_replay(hunt, &witness))
            return true;
    }
    struct witness *found =
        model_of(hunt) == MODEL_X86 ? NULL : hunt_search(hunt, MODEL_X86, &runs);
    witness_free(found);
    return found || model_of(hunt) == MODEL_X86;
}

static void judge_reach(struct hunt *hunt, const GPtrArray *witnesses, unsigned runs) {
    struct finding *finding = hunt->proof->finding;
    finding->memory.is_on_x86 = shows_on_x86(hunt, witnesses, runs);
    if (finding->memory.is_on_x86)
        finding->memory.reach = "it takes a stale value, and can happen on x86";
    else if (!hunt->is_cut_short)
        finding->memory.reach = finding_format(
            finding,
            "it takes a weaker processor than x86, or the compiler's reordering (not seen in %u "
            "runs under x86's rules)",
            runs);
}

// A repair that the search gets round gives one more witness for the next to cure.
static void seek_repair(struct hunt *hunt, GPtrArray *witnesses, unsigned runs) {
    struct finding *finding = hunt->proof->finding;
    struct operations *operations = operations_list(hunt);
    for (unsigned i = 0; operations && i < MOST_REPAIRS_TRIED; i++) {
        g_autoptr(GArray) repairs = repair_find(hunt, operations, witnesses);
        unsigned left = runs;
        hunt->runner->repairs = repairs;
        struct witness *survivor = repairs ? hunt_search(hunt, model_of(hunt), &left) : NULL;
        hunt->runner->repairs = NULL;
        if (survivor) {
            g_ptr_array_add(witnesses, survivor);
            continue;
        }
        g_autofree char *text = repairs ? repair_describe(operations, repairs) : NULL;
        if (text)
            finding->memory.repair = finding_format(
                finding, "%s (%u runs with that did not find it)", text, runs - left);
        break;
    }
    g_clear_pointer(&operations, operations_free);
}

static bool has_choice(const GArray *choices, bool is_spurious) {
    for (guint i = 0; i < choices->len; i++)
        if ((g_array_index(choices, struct choice, i).kind == CHOICE_SPURIOUS) == is_spurious)
            return true;
    return false;
}

void weakness_explain(struct runner *runner, struct proof *proof, uint64_t max_stall_ns) {
    struct finding *finding = proof->finding;
    g_autoptr(GArray) choices = choices_of_memory(proof->witness->choices, true);
    if (has_choice(choices, true)) {
        finding->memory.reach = "it takes a weak compare-exchange that fails although the values "
                                "are equal, which processors such as ARM's allow and x86 does not";
        finding->memory.repair = "try it again in a loop, or use the strong form";
        return;
    }
    if (!choices->len && finding_actor(finding, ROLE_WEAK_ATOMIC, 0) == &no_actor)
        return;

    struct study study = study_begin(runner);
    study.runner.on_run = NULL; // Its runs may have repairs, so what else they show is no bug.
    struct hunt hunt = hunt_begin(&study.runner, proof, max_stall_ns);
    g_autoptr(GPtrArray) witnesses = g_ptr_array_new_with_free_func(free_witness);
    g_ptr_array_add(witnesses, witness_copy(proof->witness));
    uint64_t affordable =
        study.is_cheap ? SEARCH_STEPS / (finding->run.steps + STEPS_PER_START) : 0;
    unsigned runs = (unsigned)MAX(affordable, FEWEST_RUNS);
    gather_witnesses(&hunt, witnesses, (unsigned)affordable / 2);
    seek_repair(&hunt, witnesses, runs);
    if (choices->len)
        judge_reach(&hunt, witnesses, runs);
    hunt_end(&hunt);
    study_end(&study, runner);
}
