#include "pass/plugin/sharing.h"

#include <string.h>

bool sharing_is_program_variable(LLVMValueRef global) {
    static const char *const bookkeeping[] = {"llvm.*",     "__llvm_*",  "__prof*", "__sancov_*",
                                              "__covrec_*", "__conzz_*", NULL};
    return !LLVMIsGlobalConstant(global) && !ir_name_matches(ir_name(global), bookkeeping);
}

// LLVM counts a local that is lent to an OpenMP team as not captured, as the loan ends with the
// call.
static bool starts_team(LLVMValueRef function) {
    FOR_EACH_BLOCK (block, LLVMGetFirstBasicBlock(function))
        FOR_EACH_INSTRUCTION (instruction, block)
            if (g_str_has_prefix(ir_library_callee_name(instruction), "__kmpc_fork_"))
                return true;
    return false;
}

GHashTable *sharing_find_private_locals(LLVMValueRef function) {
    GHashTable *locals = g_hash_table_new(NULL, NULL);
    if (starts_team(function))
        return locals;
    FOR_EACH_BLOCK (block, LLVMGetFirstBasicBlock(function))
        FOR_EACH_INSTRUCTION (instruction, block)
            if (LLVMIsAAllocaInst(instruction) && !shim_may_be_captured(instruction))
                g_hash_table_add(locals, instruction);
    return locals;
}

bool sharing_is_possible(GHashTable *private_locals, LLVMValueRef pointer) {
    static const char *const private_results[] = {"__errno_location", "__h_errno_location",
                                                  "__ctype_*", NULL};
    if (!ir_is_plain_pointer(pointer))
        return false;
    LLVMValueRef object = shim_underlying_object(pointer);
    if (LLVMIsAGlobalVariable(object))
        return sharing_is_program_variable(object);
    if (LLVMIsALoadInst(object))
        return !shim_is_vptr_access(object); // A virtual table is constant.
    if (LLVMIsACallInst(object))
        return !ir_name_matches(ir_library_callee_name(object), private_results);
    return !g_hash_table_contains(private_locals, object);
}
