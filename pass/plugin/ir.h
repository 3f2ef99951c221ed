// pass/plugin/ir.h: small questions about IR that several parts of the pass ask.
#pragma once

#include "pass/plugin/llvm_shim.h"

#include <glib.h>

#define FOR_EACH_BLOCK(block, first)                                                               \
    for (LLVMBasicBlockRef block = (first); block != NULL; block = LLVMGetNextBasicBlock(block))

#define FOR_EACH_INSTRUCTION(instruction, block)                                                   \
    for (LLVMValueRef instruction = LLVMGetFirstInstruction(block); instruction != NULL;           \
         instruction = LLVMGetNextInstruction(instruction))

#define IR_WHOLE_FUNCTION ((LLVMAttributeIndex)LLVMAttributeFunctionIndex)

// A control-flow edge, named so that splitting blocks and other edges leaves it valid.
struct edge {
    LLVMValueRef terminator;
    unsigned successor;
};

struct edge ir_edge(LLVMBasicBlockRef from, LLVMBasicBlockRef to);

// The symbol's name, without LLVM's mark for an assembler name.
const char *ir_name(LLVMValueRef value);

bool ir_has_attribute(LLVMValueRef function, const char *name);
bool ir_call_has_attribute(LLVMValueRef call, const char *name); // On the call or its callee.
bool ir_has_metadata(LLVMValueRef instruction, const char *name);
bool ir_is_local(LLVMValueRef global);
bool ir_is_defined_here(LLVMValueRef global);
bool ir_is_plain_pointer(LLVMValueRef value);
bool ir_is_integer(LLVMValueRef value);

// These take any instruction, and give NULL or "" where it is not such a call.
LLVMValueRef ir_callee(LLVMValueRef instruction);
LLVMValueRef ir_assembly(LLVMValueRef instruction);
const char *ir_intrinsic_name(LLVMValueRef instruction);
const char *ir_library_callee_name(LLVMValueRef instruction); // Of a function defined elsewhere.

// A call or invoke of anything but an intrinsic or inline assembly.
bool ir_is_real_call(LLVMValueRef instruction);

// A pause or a processor fence, written as a built-in rather than as assembly.
bool ir_is_wait_intrinsic(LLVMValueRef instruction);

// Whether another thread could be told anything, or be waited for, at `instruction`.
bool ir_may_synchronise(LLVMValueRef instruction);

// Where code that follows `instruction` goes; for an invoke, on its normal edge.
LLVMValueRef ir_after(LLVMValueRef instruction);

// Whether `name` is among `patterns`, which ends in NULL. A final '*' matches any ending.
bool ir_name_matches(const char *name, const char *const *patterns);
