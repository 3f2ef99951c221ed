// pass/plugin/origins.h: where the values of a function come from, in IR that is not yet optimised.
//
// There every variable, parameters included, lives in an alloca.
#pragma once

#include "pass/plugin/ir.h"

#define FOR_EACH_ARGUMENT(argument, call)                                                          \
    for (unsigned argument##_at = 0; argument##_at < LLVMGetNumArgOperands(call); argument##_at++) \
        for (LLVMValueRef argument = LLVMGetOperand(call, argument##_at); argument; argument = NULL)

enum origin {
    ORIGIN_PARAMETER = 1,
    ORIGIN_GLOBAL = 2,      // The address of a writable variable.
    ORIGIN_STATE = 4,       // A plain load from anything but a local or a whole parameter object.
    ORIGIN_OUTSIDE = 8,     // The result of a call or of an atomic operation.
    ORIGIN_EXPECTATION = 16 // A comparison with a constant other than 0 and -1.
};

// All that `value` is computed from. `known` caches the answers, and has direct keys.
unsigned origin_of(GHashTable *known, LLVMValueRef value);

// How a pointer relates to the function's parameters.
enum handing {
    HANDED_NOT,
    HANDED_WRAPPED, // The only member of a struct that a parameter points to.
    HANDED_BARE,    // A parameter itself, or an element of the array that it points to.
};

enum handing origin_handing(LLVMValueRef pointer);

bool origin_is_local(LLVMValueRef pointer);

// Hashes the global and the struct members that a pointer is spelt with; 0 if there are none.
uint64_t origin_spelling(LLVMValueRef pointer);

// The address of a load, a store or an atomic operation; NULL for any other instruction.
LLVMValueRef accessed_pointer(LLVMValueRef instruction);

static inline bool is_atomic_operation(LLVMValueRef instruction) {
    return shim_ordering(instruction) != LLVMAtomicOrderingNotAtomic;
}
