// pass/plugin/outline.h: what can follow what in a short function, if nothing throws.
#pragma once

#include "pass/plugin/ir.h"

// A helper is short. These also bound the time that a function's traits take.
enum { OUTLINE_MAX_BLOCKS = 64, OUTLINE_MAX_INSTRUCTIONS = 512 };

struct outline {
    unsigned count;
    LLVMBasicBlockRef blocks[OUTLINE_MAX_BLOCKS];
    uint64_t later[OUTLINE_MAX_BLOCKS]; // One bit for each block that can follow this one.
    uint64_t exits;                     // The blocks that return.
};

// False if the function is only declared, or too long.
bool outline_make(struct outline *outline, LLVMValueRef function);

// Whether the function can still return once it is in `block`.
bool outline_returns(const struct outline *outline, LLVMBasicBlockRef block);

// Whether `block` is that of `instruction`, or leads there.
bool outline_leads_to(const struct outline *outline, LLVMBasicBlockRef block,
                      LLVMValueRef instruction);

// Whether `later` can run after `earlier`; in a loop they may be the same.
bool outline_follows(const struct outline *outline, LLVMValueRef earlier, LLVMValueRef later);
