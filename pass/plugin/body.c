// pass/plugin/body.c: the entry code, and the order of the steps that make a function's two bodies.
#include "pass/plugin/body.h"

#include "pass/plugin/sharing.h"
#include "pass/plugin/tables.h"

#include <string.h>

// Registers and layout favour the light body, since hooks cost the full body more than either.
enum { CACHE_HITS_PER_MISS = 2000, LIGHT_RUNS_PER_FULL = 200 };

// Code generation must not rely on promises that the hooks break.
static void drop_false_promises(const struct body *body) {
    static const char *const promises[] = {"memory",      "readnone",
                                           "readonly",    "writeonly",
                                           "argmemonly",  "inaccessiblememonly",
                                           "nosync",      "inaccessiblemem_or_argmemonly",
                                           "speculatable"};
    for (size_t at = 0; at < G_N_ELEMENTS(promises); at++) {
        unsigned kind = LLVMGetEnumAttributeKindForName(promises[at], strlen(promises[at]));
        if (kind == 0)
            continue;
        LLVMRemoveEnumAttributeAtIndex(body->function, IR_WHOLE_FUNCTION, kind);
        for (unsigned index = 0; index < body->instructions->len; index++)
            if (ir_is_real_call(body->instructions->pdata[index]))
                LLVMRemoveCallSiteEnumAttribute(body->instructions->pdata[index], IR_WHOLE_FUNCTION,
                                                kind);
    }
}

static bool can_be_cloned(const struct body *body) {
    for (unsigned at = 0; at < body->instructions->len; at++) {
        LLVMValueRef instruction = body->instructions->pdata[at];
        LLVMValueRef assembly = ir_assembly(instruction);
        if (LLVMIsAIndirectBrInst(instruction) || LLVMIsACallBrInst(instruction) ||
            (assembly != NULL && assembly_defines_label(assembly)) ||
            (ir_is_real_call(instruction) && ir_call_has_attribute(instruction, "noduplicate")))
            return false;
    }
    for (LLVMUseRef use = LLVMGetFirstUse(body->function); use != NULL; use = LLVMGetNextUse(use))
        if (LLVMIsABlockAddress(LLVMGetUser(use)))
            return false;
    return true;
}

static void plan(struct body *body) {
    FOR_EACH_BLOCK (block, body->first_block)
        FOR_EACH_INSTRUCTION (instruction, block)
            g_ptr_array_add(body->instructions, instruction);
    body->private_locals = sharing_find_private_locals(body->function);
    body->analysis = shim_analyse(body->function);
    coverage_plan(body);
    comparisons_plan(body);
    loops_plan(body);
    calls_plan(body);
    if (ir_has_attribute(body->function, "sanitize_thread") &&
        !ir_has_attribute(body->function, "disable_sanitizer_instrumentation"))
        accesses_plan(body);
    else
        accesses_plan_declared(body);
    if (!ir_has_attribute(body->function, "optnone")) {
        repeats_plan(body);
        merging_plan(body);
    }
    shim_analysis_free(g_steal_pointer(&body->analysis));
}

// Writes the look-up of common/format/abi.h. Returns the branch from there to the body.
static LLVMValueRef emit_entry(struct body *body, LLVMValueRef descriptor) {
    struct emitter *emitter = body->emitter;
    LLVMBuilderRef builder = emitter->builder;
    LLVMValueRef thread = emitter->thread;
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(body->function);
    LLVMBasicBlockRef hit = LLVMInsertBasicBlockInContext(emitter->llvm, body->first_block, "");
    LLVMBasicBlockRef miss = LLVMInsertBasicBlockInContext(emitter->llvm, body->first_block, "");
    LLVMBasicBlockRef known = LLVMInsertBasicBlockInContext(emitter->llvm, body->first_block, "");

    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(entry));
    LLVMPositionBuilderAtEnd(builder, entry);
    LLVMSetCurrentDebugLocation2(builder, sites_function_location(body->function));
    body->caller = emit_load(emitter, emitter->i32, thread, offsetof(struct abi_thread, position));
    LLVMValueRef mixed = LLVMBuildMul(builder, emit_as_size(emitter, body->caller),
                                      emit_i64(emitter, ABI_CACHE_MULTIPLIER), "");
    mixed = LLVMBuildAdd(builder, mixed, LLVMConstPtrToInt(descriptor, emitter->i64), "");
    LLVMValueRef cache =
        emit_load(emitter, emitter->pointer, thread, offsetof(struct abi_thread, cache));
    LLVMValueRef slot = emit_offset(
        emitter, cache, LLVMBuildAnd(builder, mixed, emit_i64(emitter, ABI_CACHE_OFFSET_MASK), ""));
    LLVMValueRef slice =
        emit_load(emitter, emitter->i64, thread, offsetof(struct abi_thread, slice));
    LLVMValueRef wanted = LLVMBuildAdd(builder, mixed, slice, "");
    LLVMValueRef tag = emit_load(emitter, emitter->i64, slot, offsetof(struct abi_cache_slot, tag));
    LLVMValueRef is_hit = LLVMBuildICmp(builder, LLVMIntEQ, tag, wanted, "");
    shim_set_branch_weights(LLVMBuildCondBr(builder, is_hit, hit, miss), CACHE_HITS_PER_MISS, 1);

    LLVMPositionBuilderAtEnd(builder, hit);
    LLVMValueRef cached =
        emit_load(emitter, emitter->i32, slot, offsetof(struct abi_cache_slot, context));
    LLVMBuildBr(builder, known);

    LLVMPositionBuilderAtEnd(builder, miss);
    LLVMValueRef fresh =
        emit_call(emitter, emitter->i32, "__conzz_enter", (LLVMValueRef[]){descriptor, NULL});
    LLVMBuildBr(builder, known);

    LLVMPositionBuilderAtEnd(builder, known);
    emitter->context = LLVMBuildPhi(builder, emitter->i32, "");
    LLVMAddIncoming(emitter->context, (LLVMValueRef[]){cached, fresh},
                    (LLVMBasicBlockRef[]){hit, miss}, 2);
    return LLVMBuildBr(builder, body->first_block);
}

static void add_light_body(struct body *body, LLVMValueRef to_body) {
    struct emitter *emitter = body->emitter;
    LLVMBasicBlockRef light = shim_clone_blocks(body->first_block);
    emit_at(emitter, to_body, to_body);
    LLVMValueRef bit =
        LLVMBuildAnd(emitter->builder, emitter->context, emit_i32(emitter, ABI_FULL_BODY), "");
    LLVMValueRef is_light = LLVMBuildIsNull(emitter->builder, bit, "");
    shim_set_branch_weights(LLVMBuildCondBr(emitter->builder, is_light, light, body->first_block),
                            LIGHT_RUNS_PER_FULL, 1);
    LLVMInstructionEraseFromParent(to_body);
}

void body_instrument(struct emitter *emitter, LLVMValueRef function) {
    cycles_replace(emitter, function);
    struct body body = {
        .emitter = emitter,
        .function = function,
        .first_block = shim_split_entry(function),
        .instructions = g_ptr_array_new(),
        .flags = g_array_new(false, false, sizeof(struct edge)),
        .flag_stores = g_ptr_array_new(),
        .loop_headers = g_ptr_array_new(),
        .comparisons = g_ptr_array_new(),
        .back_edges = g_array_new(false, false, sizeof(struct back_edge)),
        .accesses = g_array_new(false, false, sizeof(struct access)),
        .bulk = g_ptr_array_new(),
        .crossings = g_ptr_array_new(),
    };
    uint32_t first_edge = emitter->edge_count;
    LLVMValueRef descriptor = tables_declare_function(emitter);
    sites_begin_function(&emitter->sites, function);
    plan(&body);
    drop_false_promises(&body);
    shim_keep_unwind_table(function); // A thread can be cancelled inside a hook.

    LLVMValueRef to_body = emit_entry(&body, descriptor);
    coverage_emit(&body);
    loops_emit(&body);
    atomics_emit(&body);
    assembly_emit(&body);
    calls_emit_positions(&body);
    openmp_emit(&body);
    allocator_emit(&body);

    bool bodies_differ = body.accesses->len + body.bulk->len + body.crossings->len +
                             body.loop_headers->len + body.comparisons->len >
                         0;
    if (bodies_differ && can_be_cloned(&body))
        add_light_body(&body, to_body);
    if (bodies_differ)
        coverage_emit_counts(&body);
    comparisons_emit(&body);
    // Later hooks land nearer their instruction: a call's boundaries must enclose only the call.
    accesses_emit(&body);
    calls_emit_boundaries(&body);
    tables_define_function(emitter, descriptor, function, first_edge, body.loop_headers->len);

    g_ptr_array_unref(body.instructions);
    g_hash_table_unref(body.private_locals);
    g_array_unref(body.flags);
    g_ptr_array_unref(body.flag_stores);
    g_ptr_array_unref(body.loop_headers);
    g_ptr_array_unref(body.comparisons);
    g_array_unref(body.back_edges);
    g_array_unref(body.accesses);
    g_ptr_array_unref(body.bulk);
    g_ptr_array_unref(body.crossings);
}
