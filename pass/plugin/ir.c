#include "pass/plugin/ir.h"

#include <string.h>

struct edge ir_edge(LLVMBasicBlockRef from, LLVMBasicBlockRef to) {
    struct edge edge = {LLVMGetBasicBlockTerminator(from), 0};
    while (LLVMGetSuccessor(edge.terminator, edge.successor) != to)
        edge.successor++;
    return edge;
}

const char *ir_name(LLVMValueRef value) {
    size_t size;
    const char *name = LLVMGetValueName2(value, &size);
    return size == 0 ? "" : name + (name[0] == '\1');
}

static unsigned attribute_kind(const char *name) {
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

bool ir_has_attribute(LLVMValueRef function, const char *name) {
    unsigned kind = attribute_kind(name);
    return kind != 0 && LLVMGetEnumAttributeAtIndex(function, IR_WHOLE_FUNCTION, kind) != NULL;
}

bool ir_call_has_attribute(LLVMValueRef call, const char *name) {
    unsigned kind = attribute_kind(name);
    LLVMValueRef callee = ir_callee(call);
    return (kind != 0 && LLVMGetCallSiteEnumAttribute(call, IR_WHOLE_FUNCTION, kind) != NULL) ||
           (callee != NULL && ir_has_attribute(callee, name));
}

bool ir_has_metadata(LLVMValueRef instruction, const char *name) {
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(instruction));
    unsigned kind = LLVMGetMDKindIDInContext(context, name, (unsigned)strlen(name));
    return LLVMGetMetadata(instruction, kind) != NULL;
}

bool ir_is_local(LLVMValueRef global) {
    LLVMLinkage linkage = LLVMGetLinkage(global);
    return linkage == LLVMInternalLinkage || linkage == LLVMPrivateLinkage;
}

bool ir_is_defined_here(LLVMValueRef global) {
    return !LLVMIsDeclaration(global) && LLVMGetLinkage(global) != LLVMAvailableExternallyLinkage;
}

bool ir_is_plain_pointer(LLVMValueRef value) {
    LLVMTypeRef type = LLVMTypeOf(value);
    return LLVMGetTypeKind(type) == LLVMPointerTypeKind && LLVMGetPointerAddressSpace(type) == 0;
}

bool ir_is_integer(LLVMValueRef value) {
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMIntegerTypeKind;
}

static LLVMValueRef called_value(LLVMValueRef instruction) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (opcode != LLVMCall && opcode != LLVMInvoke && opcode != LLVMCallBr)
        return NULL;
    return shim_strip_casts(LLVMGetCalledValue(instruction));
}

LLVMValueRef ir_callee(LLVMValueRef instruction) {
    return LLVMIsAFunction(called_value(instruction));
}

LLVMValueRef ir_assembly(LLVMValueRef instruction) {
    return LLVMIsAInlineAsm(called_value(instruction));
}

const char *ir_intrinsic_name(LLVMValueRef instruction) {
    LLVMValueRef callee = ir_callee(instruction);
    return callee != NULL && LLVMGetIntrinsicID(callee) != 0 ? ir_name(callee) : "";
}

const char *ir_library_callee_name(LLVMValueRef instruction) {
    LLVMValueRef callee = ir_callee(instruction);
    bool is_library = callee != NULL && !ir_is_defined_here(callee) && !LLVMGetIntrinsicID(callee);
    return is_library ? ir_name(callee) : "";
}

bool ir_is_real_call(LLVMValueRef instruction) {
    return called_value(instruction) != NULL && ir_assembly(instruction) == NULL &&
           ir_intrinsic_name(instruction)[0] == '\0';
}

bool ir_is_wait_intrinsic(LLVMValueRef instruction) {
    static const char *const names[] = {
        "llvm.x86.sse2.pause", "llvm.x86.sse2.mfence", "llvm.x86.sse2.lfence",
        "llvm.x86.sse.sfence", "llvm.x86.tpause",      "llvm.x86.umwait",
        "llvm.x86.xbegin",     "llvm.x86.xend",        NULL};
    return ir_name_matches(ir_intrinsic_name(instruction), names);
}

bool ir_may_synchronise(LLVMValueRef instruction) {
    if (called_value(instruction) != NULL)
        return ir_intrinsic_name(instruction)[0] == '\0' || ir_is_wait_intrinsic(instruction);
    if ((LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)) &&
        LLVMGetVolatile(instruction))
        return true;
    return shim_ordering(instruction) != LLVMAtomicOrderingNotAtomic;
}

LLVMValueRef ir_after(LLVMValueRef instruction) {
    return LLVMIsAInvokeInst(instruction) ? shim_on_edge(instruction, 0)
                                          : LLVMGetNextInstruction(instruction);
}

bool ir_name_matches(const char *name, const char *const *patterns) {
    for (; *patterns != NULL; patterns++) {
        const char *pattern = *patterns;
        size_t same = 0;
        while (pattern[same] != '\0' && pattern[same] == name[same])
            same++;
        if (pattern[same] == '*' || pattern[same] == name[same])
            return true;
    }
    return false;
}
