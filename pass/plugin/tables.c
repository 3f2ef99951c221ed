#include "pass/plugin/tables.h"

#include "common/format/hash.h"
#include "pass/plugin/sharing.h"

#include <llvm-c/Comdat.h>

#define DESCRIPTOR_NAME "__conzz_module"

// Before every constructor that a program may declare, and after every destructor.
enum { REGISTRATION_PRIORITY = 1 };

#define STRUCT_TYPE(emitter, ...)                                                                  \
    LLVMStructTypeInContext((emitter)->llvm, (LLVMTypeRef[]){__VA_ARGS__},                         \
                            sizeof((LLVMTypeRef[]){__VA_ARGS__}) / sizeof(LLVMTypeRef), false)

bool tables_are_present(LLVMModuleRef module) {
    return LLVMGetNamedGlobal(module, DESCRIPTOR_NAME) != NULL;
}

static LLVMValueRef as_pointer(const struct emitter *emitter, LLVMValueRef global) {
    return LLVMConstPointerCast(global, emitter->pointer);
}

static void define_struct(struct emitter *emitter, LLVMValueRef variable, LLVMValueRef *fields,
                          unsigned count) {
    LLVMSetInitializer(variable, LLVMConstStructInContext(emitter->llvm, fields, count, false));
    LLVMSetGlobalConstant(variable, true);
}

void tables_begin(struct emitter *emitter) {
    LLVMTypeRef i32 = emitter->i32, pointer = emitter->pointer;
    emitter->descriptor = emit_private(emitter, DESCRIPTOR_NAME,
                                       STRUCT_TYPE(emitter, i32, i32, i32, i32, pointer, pointer,
                                                   pointer, pointer, pointer, pointer));
    emitter->edges = emit_private(emitter, "__conzz_edges_to_come", emitter->i8);
}

LLVMValueRef tables_declare_function(struct emitter *emitter) {
    LLVMTypeRef i32 = emitter->i32;
    return emit_private(
        emitter, "__conzz_function",
        STRUCT_TYPE(emitter, emitter->i64, emitter->pointer, i32, i32, i32, i32, i32));
}

static uint64_t function_key(const struct emitter *emitter, LLVMValueRef function) {
    uint64_t key = hash_text(ir_name(function));
    if (!ir_is_local(function))
        return key;
    size_t size;
    g_autofree char *base = g_path_get_basename(LLVMGetSourceFileName(emitter->module, &size));
    return hash_roll(key, hash_text(base));
}

void tables_define_function(struct emitter *emitter, LLVMValueRef descriptor, LLVMValueRef function,
                            uint32_t first_edge, uint32_t loop_count) {
    const struct site_table *sites = &emitter->sites;
    LLVMValueRef fields[] = {
        emit_i64(emitter, function_key(emitter, function)),
        as_pointer(emitter, emitter->descriptor),
        emit_i32(emitter, sites->first_site),
        emit_i32(emitter, sites->sites->len - sites->first_site),
        emit_i32(emitter, first_edge),
        emit_i32(emitter, emitter->edge_count - first_edge - loop_count),
        emit_i32(emitter, loop_count),
    };
    define_struct(emitter, descriptor, fields, G_N_ELEMENTS(fields));
}

static LLVMValueRef add_constant(struct emitter *emitter, const char *name, LLVMValueRef value) {
    LLVMValueRef variable = emit_private(emitter, name, LLVMTypeOf(value));
    LLVMSetInitializer(variable, value);
    LLVMSetGlobalConstant(variable, true);
    return as_pointer(emitter, variable);
}

static LLVMValueRef add_bytes(struct emitter *emitter, const char *name, const char *bytes,
                              size_t size) {
    return add_constant(emitter, name,
                        LLVMConstStringInContext(emitter->llvm, bytes, (unsigned)size, true));
}

static LLVMValueRef add_array(struct emitter *emitter, const char *name, const GPtrArray *items) {
    if (items->len == 0)
        return LLVMConstNull(emitter->pointer);
    LLVMValueRef *values = (LLVMValueRef *)items->pdata;
    return add_constant(emitter, name, LLVMConstArray(LLVMTypeOf(values[0]), values, items->len));
}

// The linker may discard a comdat group, and then nothing outside it may name its local symbols.
static bool can_be_listed(LLVMValueRef global) {
    return ir_is_plain_pointer(global) && !(ir_is_local(global) && LLVMGetComdat(global) != NULL);
}

static GPtrArray *list_globals(struct emitter *emitter) {
    GPtrArray *rows = g_ptr_array_new();
    for (LLVMValueRef global = LLVMGetFirstGlobal(emitter->module); global != NULL;
         global = LLVMGetNextGlobal(global)) {
        if (!ir_is_defined_here(global) || !can_be_listed(global) || LLVMIsThreadLocal(global) ||
            LLVMGetLinkage(global) == LLVMPrivateLinkage || !sharing_is_program_variable(global))
            continue;
        LLVMValueRef fields[] = {
            as_pointer(emitter, global),
            emit_i64(emitter, LLVMABISizeOfType(emitter->layout, LLVMGlobalGetValueType(global))),
            emit_i32(emitter, sites_string(&emitter->sites, ir_name(global))),
            emit_i32(emitter, 0),
        };
        g_ptr_array_add(
            rows, LLVMConstStructInContext(emitter->llvm, fields, G_N_ELEMENTS(fields), false));
    }
    return rows;
}

static LLVMValueRef add_edges(struct emitter *emitter) {
    LLVMTypeRef type = LLVMArrayType(emitter->i8, emitter->edge_count);
    LLVMValueRef edges = as_pointer(emitter, emit_private(emitter, "__conzz_edges", type));
    LLVMReplaceAllUsesWith(emitter->edges, edges);
    LLVMDeleteGlobal(emitter->edges);
    emitter->edges = edges;
    return edges;
}

static LLVMValueRef add_registration(struct emitter *emitter, const char *name, const char *hook) {
    LLVMValueRef function =
        LLVMAddFunction(emitter->module, name, LLVMFunctionType(emitter->none, NULL, 0, false));
    LLVMSetLinkage(function, LLVMInternalLinkage);
    emit_attribute(emitter, function, "nounwind");
    shim_keep_unwind_table(function);
    LLVMPositionBuilderAtEnd(emitter->builder,
                             LLVMAppendBasicBlockInContext(emitter->llvm, function, ""));
    LLVMSetCurrentDebugLocation2(emitter->builder, NULL);
    EMIT_HOOK(emitter, hook, emitter->descriptor);
    LLVMBuildRetVoid(emitter->builder);
    return function;
}

void tables_finish(struct emitter *emitter, const GPtrArray *entries) {
    g_autoptr(GPtrArray) globals = list_globals(emitter);
    g_autoptr(GPtrArray) addresses = g_ptr_array_new();
    for (unsigned at = 0; at < entries->len; at++)
        if (can_be_listed(entries->pdata[at]))
            g_ptr_array_add(addresses, as_pointer(emitter, entries->pdata[at]));

    const struct site_table *table = &emitter->sites;
    LLVMValueRef fields[] = {
        emit_i32(emitter, ABI_VERSION),
        emit_i32(emitter, globals->len),
        emit_i32(emitter, addresses->len),
        emit_i32(emitter, 1),
        add_bytes(emitter, "__conzz_strings", table->strings->str, table->strings->len),
        add_bytes(emitter, "__conzz_frames", table->frames->data,
                  table->frames->len * sizeof(struct abi_frame)),
        add_bytes(emitter, "__conzz_sites", table->sites->data,
                  table->sites->len * sizeof(struct abi_site)),
        add_array(emitter, "__conzz_globals", globals),
        add_array(emitter, "__conzz_entries", addresses),
        add_edges(emitter),
    };
    define_struct(emitter, emitter->descriptor, fields, G_N_ELEMENTS(fields));

    shim_add_constructor(emitter->module,
                         add_registration(emitter, "conzz.module_ctor", "__conzz_module_load"),
                         REGISTRATION_PRIORITY);
    shim_add_destructor(emitter->module,
                        add_registration(emitter, "conzz.module_dtor", "__conzz_module_unload"),
                        REGISTRATION_PRIORITY);
}
