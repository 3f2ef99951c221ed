// pass/plugin/loops.c: makes every loop that could wait for another thread give way.
#include "pass/plugin/body.h"

static bool loop_has(const struct shim_loop_shape *shape, bool (*test)(LLVMValueRef)) {
    for (size_t at = 0; at < shape->block_count; at++)
        FOR_EACH_INSTRUCTION (instruction, shape->blocks[at])
            if (test(instruction))
                return true;
    return false;
}

bool loops_is_quiet(struct shim_loop *loop) {
    struct shim_loop_shape shape = shim_loop_shape_of(loop);
    return shape.is_innermost && !loop_has(&shape, ir_may_synchronise);
}

static bool may_change_state(LLVMValueRef instruction) {
    static const char *const idle_intrinsics[] = {"llvm.dbg.*",          "llvm.lifetime.*",
                                                  "llvm.assume",         "llvm.expect.*",
                                                  "llvm.x86.sse2.pause", NULL};
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMCall:
        if (ir_assembly(instruction) != NULL) // An empty one is only a compiler barrier.
            return shim_assembly_text(ir_assembly(instruction)).size != 0;
        return !ir_name_matches(ir_intrinsic_name(instruction), idle_intrinsics);
    case LLVMInvoke:
    case LLVMCallBr:
    case LLVMStore:
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
    case LLVMVAArg:
    case LLVMAlloca:
        return true;
    default:
        return false;
    }
}

static void plan_back_edge(struct body *body, LLVMBasicBlockRef from, LLVMBasicBlockRef to) {
    struct back_edge back_edge = {.edge = ir_edge(from, to)};
    struct shim_loop *loop = shim_loop_of(body->analysis, to);
    struct shim_loop_shape shape =
        loop != NULL ? shim_loop_shape_of(loop) : (struct shim_loop_shape){0};
    // Otherwise the cycle is irreducible, and nothing is known about it.
    if (shape.header == to && shim_dominates(body->analysis, to, from)) {
        back_edge.is_spin =
            !LLVMIsAPHINode(LLVMGetFirstInstruction(to)) && !loop_has(&shape, may_change_state);
        if (!back_edge.is_spin && loops_is_quiet(loop) &&
            shim_loop_is_bounded(body->analysis, loop))
            return;
    }
    back_edge.site = sites_add(&body->emitter->sites, back_edge.edge.terminator,
                               (struct site_action){.kind = ABI_SITE_LOOP});
    g_array_append_val(body->back_edges, back_edge);
}

void loops_plan(struct body *body) {
    FOR_EACH_BLOCK (block, body->first_block) {
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
        for (unsigned at = 0; at < LLVMGetNumSuccessors(terminator); at++) {
            LLVMBasicBlockRef next = LLVMGetSuccessor(terminator, at);
            if (shim_is_back_edge(body->analysis, block, next) &&
                ir_edge(block, next).successor == at)
                plan_back_edge(body, block, next);
        }
    }
}

static void emit_quantum(struct emitter *emitter, const struct back_edge *back_edge,
                         LLVMValueRef before) {
    size_t field = offsetof(struct abi_thread, fuel);
    LLVMValueRef fuel = emit_load(emitter, emitter->i32, emitter->thread, field);
    fuel = LLVMBuildAdd(emitter->builder, fuel, LLVMConstAllOnes(emitter->i32), "");
    emit_store(emitter, fuel, emitter->thread, field);
    LLVMValueRef is_spent =
        LLVMBuildICmp(emitter->builder, LLVMIntSLT, fuel, emit_i32(emitter, 0), "");
    emit_at(emitter, shim_rarely_if(is_spent, before), back_edge->edge.terminator);
    EMIT_HOOK(emitter, "__conzz_quantum", emit_position(emitter, back_edge->site));
}

void loops_emit(struct body *body) {
    struct emitter *emitter = body->emitter;
    for (unsigned at = 0; at < body->back_edges->len; at++) {
        const struct back_edge *back_edge = &g_array_index(body->back_edges, struct back_edge, at);
        LLVMValueRef before = shim_on_edge(back_edge->edge.terminator, back_edge->edge.successor);
        emit_at(emitter, before, back_edge->edge.terminator);
        if (back_edge->is_spin)
            EMIT_HOOK(emitter, "__conzz_spin", emit_position(emitter, back_edge->site));
        else
            emit_quantum(emitter, back_edge, before);
    }
}
