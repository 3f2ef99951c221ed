// pass/plugin/emit.h: writes the pieces of IR from which every hook is made.
#pragma once

#include "pass/plugin/sites.h"

#include <llvm-c/Target.h>

#define NEAR_PREFIX "__conzz_near_" // Hooks in the same binary: pass/stub/near_hooks.c.

// One module while it is being instrumented.
struct emitter {
    LLVMModuleRef module;
    LLVMContextRef llvm;
    LLVMTargetDataRef layout;
    LLVMBuilderRef builder;
    LLVMTypeRef none, i8, i32, i64, pointer;
    LLVMValueRef thread;     // __conzz_thread
    LLVMValueRef descriptor; // The struct abi_module.
    LLVMValueRef edges;      // Stands in for the edge flags until their number is known.
    uint32_t edge_count;
    struct site_table sites;
    LLVMValueRef context; // Of the function in hand, once its entry code is written.
};

void emitter_init(struct emitter *emitter, LLVMModuleRef module);
void emitter_clear(struct emitter *emitter);

// What follows is written before `before`, with the source line of `origin`.
void emit_at(struct emitter *emitter, LLVMValueRef before, LLVMValueRef origin);

LLVMValueRef emit_i32(const struct emitter *emitter, uint64_t value);
LLVMValueRef emit_i64(const struct emitter *emitter, uint64_t value);
LLVMValueRef emit_as_size(struct emitter *emitter, LLVMValueRef integer);
LLVMValueRef emit_offset(struct emitter *emitter, LLVMValueRef pointer, LLVMValueRef bytes);
LLVMValueRef emit_position(struct emitter *emitter, uint32_t site);

// Accesses of our own, which sanitizers leave alone.
LLVMValueRef emit_load(struct emitter *emitter, LLVMTypeRef type, LLVMValueRef base, size_t offset);
LLVMValueRef emit_store(struct emitter *emitter, LLVMValueRef value, LLVMValueRef base,
                        size_t offset);

// Calls a function of common/format/abi.h. `arguments` ends in NULL.
LLVMValueRef emit_call(struct emitter *emitter, LLVMTypeRef result, const char *name,
                       const LLVMValueRef *arguments);
#define EMIT_HOOK(emitter, name, ...)                                                              \
    emit_call(emitter, (emitter)->none, name, (LLVMValueRef[]){__VA_ARGS__, NULL})

// The hook for a plain access, by the narrowest name that fits `size`.
void emit_access(struct emitter *emitter, bool is_write, LLVMValueRef address, LLVMValueRef size,
                 uint32_t site);

void emit_attribute(struct emitter *emitter, LLVMValueRef function, const char *name);

// Adds a variable that no other module can name.
LLVMValueRef emit_private(struct emitter *emitter, const char *name, LLVMTypeRef type);
