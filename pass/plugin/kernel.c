// pass/plugin/kernel.c: finds the Linux kernel's seqcounts and KCSAN annotations by their names.
//
// Kernel code in user space has them as a shim's plain functions, or as empty ones.
#include "pass/plugin/emit.h"
#include "pass/plugin/tables.h"

// A step that begins something comes at the function's entry, and the others at its returns.
static const char *const *const functions_of_step[] = {
    [ABI_READER_BEGINS] = (const char *const[]){"read_seqcount_begin", "raw_read_seqcount_begin",
                                                "__read_seqcount_begin", "raw_seqcount_begin",
                                                "read_seqbegin", "kcsan_flat_atomic_begin", NULL},
    [ABI_READER_ENDS] = (const char *const[]){"read_seqcount_retry", "__read_seqcount_retry",
                                              "do_read_seqcount_retry", "do___read_seqcount_retry",
                                              "read_seqretry", "kcsan_flat_atomic_end", NULL},
    [ABI_REGION_BEGINS] =
        (const char *const[]){"write_seqcount_begin", "raw_write_seqcount_begin", "write_seqlock",
                              "kcsan_nestable_atomic_begin", NULL},
    [ABI_REGION_ENDS] = (const char *const[]){"write_seqcount_end", "raw_write_seqcount_end",
                                              "write_sequnlock", "kcsan_nestable_atomic_end", NULL},
    [ABI_CHECKS_STOP] =
        (const char *const[]){"kcsan_disable_current", "__kcsan_disable_current", NULL},
    [ABI_CHECKS_RESUME] =
        (const char *const[]){"kcsan_enable_current", "kcsan_enable_current_nowarn",
                              "__kcsan_enable_current", NULL},
};

static void add_step(struct emitter *emitter, LLVMValueRef before, LLVMValueRef step) {
    LLVMPositionBuilderBefore(emitter->builder, before);
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInstructionParent(before));
    LLVMSetCurrentDebugLocation2(emitter->builder, sites_function_location(function));
    EMIT_HOOK(emitter, "__conzz_kernel_step", step);
}

static LLVMValueRef entry_of(LLVMValueRef function) {
    LLVMValueRef first = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function));
    while (LLVMIsAAllocaInst(first))
        first = LLVMGetNextInstruction(first);
    return first;
}

static void mark(struct emitter *emitter, LLVMValueRef function, enum abi_kernel_step step) {
    if (step == ABI_READER_BEGINS || step == ABI_REGION_BEGINS || step == ABI_CHECKS_STOP) {
        add_step(emitter, entry_of(function), emit_i32(emitter, step));
        return;
    }
    FOR_EACH_BLOCK (block, LLVMGetFirstBasicBlock(function))
        if (LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(block)))
            add_step(emitter, LLVMGetBasicBlockTerminator(block), emit_i32(emitter, step));
}

// The kernel's own seqcounts are macros, which call this with a count, and at their end with 0.
static void mark_atomic_next(struct emitter *emitter, LLVMValueRef function) {
    LLVMValueRef entry = entry_of(function);
    LLVMPositionBuilderBefore(emitter->builder, entry);
    LLVMSetCurrentDebugLocation2(emitter->builder, NULL);
    LLVMValueRef ends = LLVMBuildIsNull(emitter->builder, LLVMGetParam(function, 0), "");
    add_step(emitter, entry,
             LLVMBuildSelect(emitter->builder, ends, emit_i32(emitter, ABI_READER_ENDS),
                             emit_i32(emitter, ABI_READER_BEGINS), ""));
}

static LLVMValueRef find_definition(LLVMModuleRef module, const char *name) {
    LLVMValueRef function = LLVMGetNamedFunction(module, name);
    return function != NULL && !LLVMIsDeclaration(function) ? function : NULL;
}

bool kernel_mark_functions(LLVMModuleRef module) {
    if (tables_are_present(module))
        return false;
    LLVMContextRef llvm = LLVMGetModuleContext(module);
    struct emitter emitter = {.module = module,
                              .llvm = llvm,
                              .builder = LLVMCreateBuilderInContext(llvm),
                              .none = LLVMVoidTypeInContext(llvm),
                              .i32 = LLVMInt32TypeInContext(llvm)};
    for (enum abi_kernel_step step = 0; step < G_N_ELEMENTS(functions_of_step); step++)
        for (const char *const *name = functions_of_step[step]; *name != NULL; name++)
            if (find_definition(module, *name) != NULL)
                mark(&emitter, find_definition(module, *name), step);
    LLVMValueRef next = find_definition(module, "kcsan_atomic_next");
    if (next != NULL && LLVMCountParams(next) == 1 && ir_is_integer(LLVMGetParam(next, 0)))
        mark_atomic_next(&emitter, next);
    LLVMDisposeBuilder(emitter.builder);
    return LLVMGetNamedFunction(module, "__conzz_kernel_step") != NULL;
}
