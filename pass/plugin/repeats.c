// pass/plugin/repeats.c: drops the hooks of accesses that tell nothing new, in optimised code.
//
// The optimiser loads a place again after each store that might alias it. If nothing between the
// two can synchronise, whatever races with the repeat also races with the first. A repeat on
// another line keeps its hook, so that every line of a race is reported.
#include "pass/plugin/body.h"

enum { MAX_BLOCKS_BETWEEN = 24, MAX_STEPS_BACK = 400 }; // They bound the work for each access.

struct search {
    struct shim_analysis *analysis;
    struct site_table *sites;
    GHashTable *accesses;      // By instruction.
    GHashTable *synchronising; // Instructions, and the blocks that hold them.
};

static bool covers(const struct access *one, const struct access *other) {
    return one != NULL && !one->is_fixed && one->is_write >= other->is_write &&
           one->size >= other->size &&
           shim_strip_casts(one->address) == shim_strip_casts(other->address);
}

static bool share_line(LLVMValueRef one, LLVMValueRef other) {
    unsigned length = 0;
    return LLVMGetDebugLocLine(one) == LLVMGetDebugLocLine(other) &&
           LLVMGetDebugLocFilename(one, &length) == LLVMGetDebugLocFilename(other, &length);
}

// Whether no path from the end of `top` to the start of `block`, which it dominates, synchronises
// or loops.
static bool is_quiet_between(const struct search *search, LLVMBasicBlockRef top,
                             LLVMBasicBlockRef block) {
    LLVMBasicBlockRef found[MAX_BLOCKS_BETWEEN] = {block};
    size_t count = 1;
    for (size_t at = 0; at < count; at++) {
        for (LLVMUseRef use = LLVMGetFirstUse(LLVMBasicBlockAsValue(found[at])); use != NULL;
             use = LLVMGetNextUse(use)) {
            if (!LLVMIsAInstruction(LLVMGetUser(use)))
                return false; // Its address is taken.
            LLVMBasicBlockRef from = LLVMGetInstructionParent(LLVMGetUser(use));
            if (shim_is_back_edge(search->analysis, from, found[at]))
                return false;
            size_t known = 0;
            while (known < count && found[known] != from)
                known++;
            if (from == top || known < count)
                continue;
            if (count == MAX_BLOCKS_BETWEEN || g_hash_table_contains(search->synchronising, from))
                return false;
            found[count++] = from;
        }
    }
    return true;
}

// The nearest instruction that is sure to have run before `instruction`, or NULL.
static LLVMValueRef step_back(const struct search *search, LLVMValueRef instruction) {
    if (LLVMGetPreviousInstruction(instruction) != NULL)
        return LLVMGetPreviousInstruction(instruction);
    LLVMBasicBlockRef block = LLVMGetInstructionParent(instruction);
    LLVMBasicBlockRef above = shim_immediate_dominator(search->analysis, block);
    bool is_quiet = above != NULL && is_quiet_between(search, above, block);
    return is_quiet ? LLVMGetBasicBlockTerminator(above) : NULL;
}

static bool is_repeat(const struct search *search, const struct access *access) {
    LLVMValueRef earlier = access->instruction;
    for (int steps = 0; steps < MAX_STEPS_BACK; steps += !LLVMIsADbgInfoIntrinsic(earlier)) {
        earlier = step_back(search, earlier);
        if (earlier == NULL || g_hash_table_contains(search->synchronising, earlier))
            return false;
        if (covers(g_hash_table_lookup(search->accesses, earlier), access) &&
            (share_line(earlier, access->instruction) || !LLVMGetDebugLocLine(access->instruction)))
            return true;
    }
    return false;
}

// In `x += 1`, whatever races with the read races with the write, on the same line.
static bool is_overwritten(const struct search *search, const struct access *read) {
    LLVMValueRef later = read->instruction;
    for (int steps = 0; steps < MAX_STEPS_BACK; steps += !LLVMIsADbgInfoIntrinsic(later)) {
        later = LLVMGetNextInstruction(later);
        if (later == NULL || g_hash_table_contains(search->synchronising, later))
            return false;
        const struct access *write = g_hash_table_lookup(search->accesses, later);
        if (covers(write, read) && write->is_write && share_line(later, read->instruction)) {
            sites_note_read(search->sites, write->site);
            return true;
        }
    }
    return false;
}

void repeats_plan(struct body *body) {
    g_autoptr(GHashTable) accesses = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) synchronising = g_hash_table_new(NULL, NULL);
    for (unsigned at = 0; at < body->instructions->len; at++) {
        LLVMValueRef instruction = body->instructions->pdata[at];
        if (ir_may_synchronise(instruction)) {
            g_hash_table_add(synchronising, instruction);
            g_hash_table_add(synchronising, LLVMGetInstructionParent(instruction));
        }
    }
    struct access *all = (struct access *)body->accesses->data;
    for (unsigned at = 0; at < body->accesses->len; at++)
        g_hash_table_insert(accesses, all[at].instruction, &all[at]);

    struct search search = {body->analysis, &body->emitter->sites, accesses, synchronising};
    for (unsigned at = 0; at < body->accesses->len; at++)
        all[at].is_covered =
            !all[at].is_fixed && (is_repeat(&search, &all[at]) ||
                                  (!all[at].is_write && is_overwritten(&search, &all[at])));
}
