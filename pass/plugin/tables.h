// pass/plugin/tables.h: writes the tables of common/format/abi.h into the module.
#pragma once

#include "pass/plugin/emit.h"

bool tables_are_present(LLVMModuleRef module);

// Declares the module's tables, so that code can refer to them.
void tables_begin(struct emitter *emitter);

// A function's struct abi_function: declared before its code is written, and filled in after.
LLVMValueRef tables_declare_function(struct emitter *emitter);
void tables_define_function(struct emitter *emitter, LLVMValueRef descriptor, LLVMValueRef function,
                            uint32_t first_edge, uint32_t loop_count);

// Fills in the tables, and registers them from a constructor. `entries` holds functions.
void tables_finish(struct emitter *emitter, const GPtrArray *entries);
