#include "pass/plugin/emit.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

enum { MAX_HOOK_ARGUMENTS = 4 };

static LLVMValueRef declare_thread(struct emitter *emitter) {
    LLVMValueRef thread = LLVMGetNamedGlobal(emitter->module, "__conzz_thread");
    if (thread == NULL) {
        LLVMTypeRef type = LLVMArrayType(emitter->i8, sizeof(struct abi_thread));
        thread = LLVMAddGlobal(emitter->module, type, "__conzz_thread");
        LLVMSetThreadLocalMode(thread, LLVMInitialExecTLSModel);
        LLVMSetAlignment(thread, _Alignof(struct abi_thread));
    }
    return thread;
}

void emitter_init(struct emitter *emitter, LLVMModuleRef module) {
    LLVMContextRef llvm = LLVMGetModuleContext(module);
    *emitter = (struct emitter){
        .module = module,
        .llvm = llvm,
        .layout = LLVMGetModuleDataLayout(module),
        .builder = LLVMCreateBuilderInContext(llvm),
        .none = LLVMVoidTypeInContext(llvm),
        .i8 = LLVMInt8TypeInContext(llvm),
        .i32 = LLVMInt32TypeInContext(llvm),
        .i64 = LLVMInt64TypeInContext(llvm),
        .pointer = LLVMPointerType(LLVMInt8TypeInContext(llvm), 0),
    };
    emitter->thread = declare_thread(emitter);
    sites_init(&emitter->sites);
}

void emitter_clear(struct emitter *emitter) {
    sites_clear(&emitter->sites);
    LLVMDisposeBuilder(emitter->builder);
}

void emit_at(struct emitter *emitter, LLVMValueRef before, LLVMValueRef origin) {
    LLVMPositionBuilderBefore(emitter->builder, before);
    LLVMSetCurrentDebugLocation2(emitter->builder, LLVMInstructionGetDebugLoc(origin));
}

LLVMValueRef emit_i32(const struct emitter *emitter, uint64_t value) {
    return LLVMConstInt(emitter->i32, value, false);
}

LLVMValueRef emit_i64(const struct emitter *emitter, uint64_t value) {
    return LLVMConstInt(emitter->i64, value, false);
}

LLVMValueRef emit_as_size(struct emitter *emitter, LLVMValueRef integer) {
    return LLVMBuildIntCast2(emitter->builder, integer, emitter->i64, false, "");
}

LLVMValueRef emit_offset(struct emitter *emitter, LLVMValueRef pointer, LLVMValueRef bytes) {
    pointer = LLVMBuildPointerCast(emitter->builder, pointer, emitter->pointer, "");
    if (LLVMIsNull(bytes))
        return pointer;
    return LLVMBuildGEP2(emitter->builder, emitter->i8, pointer, &bytes, 1, "");
}

LLVMValueRef emit_position(struct emitter *emitter, uint32_t site) {
    return LLVMBuildAdd(emitter->builder, emitter->context, emit_i32(emitter, site), "");
}

static LLVMValueRef field_address(struct emitter *emitter, LLVMTypeRef type, LLVMValueRef base,
                                  size_t offset) {
    LLVMValueRef address = emit_offset(emitter, base, emit_i64(emitter, offset));
    return LLVMBuildPointerCast(emitter->builder, address, LLVMPointerType(type, 0), "");
}

static LLVMValueRef hide_from_sanitizers(struct emitter *emitter, LLVMValueRef instruction) {
    static const char name[] = "nosanitize";
    LLVMMetadataRef empty = LLVMMDNodeInContext2(emitter->llvm, NULL, 0);
    LLVMSetMetadata(instruction, LLVMGetMDKindIDInContext(emitter->llvm, name, sizeof name - 1),
                    LLVMMetadataAsValue(emitter->llvm, empty));
    return instruction;
}

LLVMValueRef emit_load(struct emitter *emitter, LLVMTypeRef type, LLVMValueRef base,
                       size_t offset) {
    LLVMValueRef address = field_address(emitter, type, base, offset);
    return hide_from_sanitizers(emitter, LLVMBuildLoad2(emitter->builder, type, address, ""));
}

LLVMValueRef emit_store(struct emitter *emitter, LLVMValueRef value, LLVMValueRef base,
                        size_t offset) {
    LLVMValueRef address = field_address(emitter, LLVMTypeOf(value), base, offset);
    return hide_from_sanitizers(emitter, LLVMBuildStore(emitter->builder, value, address));
}

void emit_attribute(struct emitter *emitter, LLVMValueRef function, const char *name) {
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    LLVMAddAttributeAtIndex(function, IR_WHOLE_FUNCTION,
                            LLVMCreateEnumAttribute(emitter->llvm, kind, 0));
}

LLVMValueRef emit_call(struct emitter *emitter, LLVMTypeRef result, const char *name,
                       const LLVMValueRef *arguments) {
    LLVMValueRef values[MAX_HOOK_ARGUMENTS];
    LLVMTypeRef types[MAX_HOOK_ARGUMENTS];
    unsigned count = 0;
    for (; arguments[count] != NULL; count++) {
        values[count] = arguments[count];
        if (!ir_is_integer(values[count]))
            values[count] =
                LLVMBuildPointerCast(emitter->builder, values[count], emitter->pointer, "");
        types[count] = LLVMTypeOf(values[count]);
    }
    LLVMTypeRef type = LLVMFunctionType(result, types, count, false);
    LLVMValueRef hook = LLVMGetNamedFunction(emitter->module, name);
    if (hook == NULL) {
        hook = LLVMAddFunction(emitter->module, name, type);
        emit_attribute(emitter, hook, "nounwind");
        if (g_str_has_prefix(name, NEAR_PREFIX))
            LLVMSetVisibility(hook, LLVMHiddenVisibility);
        else
            emit_attribute(emitter, hook, "nonlazybind");
    }
    hook = LLVMConstPointerCast(hook, LLVMPointerType(type, 0));
    return LLVMBuildCall2(emitter->builder, type, hook, values, count, "");
}

void emit_access(struct emitter *emitter, bool is_write, LLVMValueRef address, LLVMValueRef size,
                 uint32_t site) {
    const char *name = is_write ? NEAR_PREFIX "write" : NEAR_PREFIX "read";
    LLVMValueRef position = emit_position(emitter, site);
    unsigned long long bytes = LLVMIsAConstantInt(size) ? LLVMConstIntGetZExtValue(size) : 0;
    if (bytes == 1 || bytes == 2 || bytes == 4 || bytes == 8) {
        g_autofree char *sized_name = g_strdup_printf("%s%llu", name, bytes);
        EMIT_HOOK(emitter, sized_name, address, position);
    } else {
        EMIT_HOOK(emitter, name, address, position, emit_as_size(emitter, size));
    }
}

LLVMValueRef emit_private(struct emitter *emitter, const char *name, LLVMTypeRef type) {
    LLVMValueRef variable = LLVMAddGlobal(emitter->module, type, name);
    LLVMSetLinkage(variable, LLVMPrivateLinkage);
    LLVMSetInitializer(variable, LLVMConstNull(type));
    LLVMSetAlignment(variable, sizeof(uint64_t));
    return variable;
}
