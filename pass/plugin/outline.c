#include "pass/plugin/outline.h"

static unsigned index_of(const struct outline *outline, LLVMBasicBlockRef block) {
    unsigned index = 0;
    while (outline->blocks[index] != block)
        index++;
    return index;
}

static bool list_blocks(struct outline *outline, LLVMValueRef function) {
    unsigned instructions = 0;
    outline->count = 0;
    FOR_EACH_BLOCK (block, LLVMGetFirstBasicBlock(function)) {
        FOR_EACH_INSTRUCTION (instruction, block)
            instructions += !LLVMIsAIntrinsicInst(instruction); // -g and -O add intrinsics.
        if (outline->count == OUTLINE_MAX_BLOCKS || instructions > OUTLINE_MAX_INSTRUCTIONS)
            return false;
        outline->blocks[outline->count++] = block;
    }
    return outline->count > 0;
}

bool outline_make(struct outline *outline, LLVMValueRef function) {
    if (!list_blocks(outline, function))
        return false;
    outline->exits = 0;
    for (unsigned at = 0; at < outline->count; at++) {
        LLVMValueRef end = LLVMGetBasicBlockTerminator(outline->blocks[at]);
        unsigned successors = LLVMIsAInvokeInst(end) ? 1 : LLVMGetNumSuccessors(end);
        outline->later[at] = 0;
        for (unsigned each = 0; each < successors; each++)
            outline->later[at] |= 1ULL << index_of(outline, LLVMGetSuccessor(end, each));
        if (LLVMIsAReturnInst(end))
            outline->exits |= 1ULL << at;
    }
    for (unsigned through = 0; through < outline->count; through++)
        for (unsigned at = 0; at < outline->count; at++)
            if (outline->later[at] >> through & 1)
                outline->later[at] |= outline->later[through];
    return true;
}

static uint64_t from_here_on(const struct outline *outline, LLVMBasicBlockRef block) {
    unsigned index = index_of(outline, block);
    return outline->later[index] | 1ULL << index;
}

bool outline_returns(const struct outline *outline, LLVMBasicBlockRef block) {
    bool is_reached = from_here_on(outline, outline->blocks[0]) >> index_of(outline, block) & 1;
    return is_reached && (from_here_on(outline, block) & outline->exits) != 0;
}

bool outline_leads_to(const struct outline *outline, LLVMBasicBlockRef block,
                      LLVMValueRef instruction) {
    unsigned goal = index_of(outline, LLVMGetInstructionParent(instruction));
    return from_here_on(outline, block) >> goal & 1;
}

bool outline_follows(const struct outline *outline, LLVMValueRef earlier, LLVMValueRef later) {
    LLVMBasicBlockRef from = LLVMGetInstructionParent(earlier);
    LLVMBasicBlockRef to = LLVMGetInstructionParent(later);
    if (outline->later[index_of(outline, from)] >> index_of(outline, to) & 1)
        return true;
    while (from == to && earlier != NULL)
        if ((earlier = LLVMGetNextInstruction(earlier)) == later)
            return true;
    return false;
}
