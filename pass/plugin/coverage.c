// pass/plugin/coverage.c: edge flags, as few as tell which blocks ran.
//
// A block that always follows its dominator runs whenever that does, so the two form a group with
// one flag, in the topmost. A group needs none if one of its blocks has only successors that
// nothing else reaches, for their flags tell.
//
// In the full body the flags count, and so does the header of each loop. That would slow the light
// one.
#include "pass/plugin/body.h"

#define IN_BLOCK UINT_MAX // As edge.successor: the flag goes before edge.terminator itself.

static LLVMBasicBlockRef group_leader(const struct body *body, GHashTable *leaders,
                                      LLVMBasicBlockRef block) {
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    LLVMBasicBlockRef leader;
    while ((leader = g_hash_table_lookup(leaders, block)) == NULL) {
        g_ptr_array_add(path, block);
        LLVMBasicBlockRef above = shim_immediate_dominator(body->analysis, block);
        if (block == body->first_block || !shim_post_dominates(body->analysis, block, above)) {
            leader = block;
            break;
        }
        block = above;
    }
    for (unsigned at = 0; at < path->len; at++)
        g_hash_table_insert(leaders, path->pdata[at], leader);
    return leader;
}

static bool can_run(const struct body *body, LLVMBasicBlockRef block) {
    LLVMValueRef start = shim_block_start(block);
    return start != NULL && !LLVMIsAUnreachableInst(start) &&
           shim_immediate_dominator(body->analysis, block) != NULL;
}

static bool successors_tell(const struct body *body, LLVMBasicBlockRef block) {
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
    unsigned count = LLVMGetNumSuccessors(terminator);
    for (unsigned at = 0; at < count; at++) {
        LLVMBasicBlockRef next = LLVMGetSuccessor(terminator, at);
        if (shim_only_predecessor(next) != block ||
            shim_post_dominates(body->analysis, next, block))
            return false;
    }
    return count > 1;
}

// A loop's header is flagged on the way in, rather than in every iteration.
static struct edge flag_place(const struct body *body, LLVMBasicBlockRef block) {
    struct shim_loop *loop = shim_loop_of(body->analysis, block);
    if (loop != NULL) {
        struct shim_loop_shape shape = shim_loop_shape_of(loop);
        if (shape.header == block && shape.entering != NULL &&
            LLVMIsABranchInst(LLVMGetBasicBlockTerminator(shape.entering)))
            return ir_edge(shape.entering, block);
    }
    return (struct edge){shim_block_start(block), IN_BLOCK};
}

void coverage_plan(struct body *body) {
    g_autoptr(GHashTable) leaders = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) told = g_hash_table_new(NULL, NULL);
    FOR_EACH_BLOCK (block, body->first_block)
        if (can_run(body, block) && successors_tell(body, block))
            g_hash_table_add(told, group_leader(body, leaders, block));
    FOR_EACH_BLOCK (block, body->first_block) {
        if (can_run(body, block) && group_leader(body, leaders, block) == block &&
            !g_hash_table_contains(told, block)) {
            struct edge place = flag_place(body, block);
            g_array_append_val(body->flags, place);
        }
        struct shim_loop *loop = shim_loop_of(body->analysis, block);
        if (loop != NULL && can_run(body, block) && shim_loop_shape_of(loop).header == block)
            g_ptr_array_add(body->loop_headers, block);
    }
}

static LLVMValueRef add_flag(struct emitter *emitter) {
    return emit_store(emitter, LLVMConstInt(emitter->i8, 1, false), emitter->edges,
                      emitter->edge_count++);
}

void coverage_emit(struct body *body) {
    struct emitter *emitter = body->emitter;
    for (unsigned at = 0; at < body->flags->len; at++) {
        struct edge place = g_array_index(body->flags, struct edge, at);
        LLVMValueRef before = place.successor == IN_BLOCK
                                  ? place.terminator
                                  : shim_on_edge(place.terminator, place.successor);
        emit_at(emitter, before, before);
        g_ptr_array_add(body->flag_stores, add_flag(emitter));
    }
}

// No two threads run at once under conzz, and nothing else reads the counts.
static void make_count(struct emitter *emitter, LLVMValueRef store) {
    emit_at(emitter, store, store);
    LLVMValueRef count = emit_load(emitter, emitter->i8, LLVMGetOperand(store, 1), 0);
    LLVMValueRef has_room =
        LLVMBuildICmp(emitter->builder, LLVMIntULT, count, LLVMConstAllOnes(emitter->i8), "");
    LLVMValueRef step = LLVMBuildZExt(emitter->builder, has_room, emitter->i8, "");
    LLVMSetOperand(store, 0, LLVMBuildAdd(emitter->builder, count, step, ""));
}

void coverage_emit_counts(struct body *body) {
    for (unsigned at = 0; at < body->loop_headers->len; at++) {
        LLVMValueRef start = shim_block_start(body->loop_headers->pdata[at]);
        emit_at(body->emitter, start, start);
        g_ptr_array_add(body->flag_stores, add_flag(body->emitter));
    }
    for (unsigned at = 0; at < body->flag_stores->len; at++)
        make_count(body->emitter, body->flag_stores->pdata[at]);
}
