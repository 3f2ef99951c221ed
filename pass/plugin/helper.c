#include "pass/plugin/helper.h"

#include "common/format/abi.h"
#include "pass/plugin/effects.h"
#include "pass/plugin/origins.h"

static bool is_call(LLVMValueRef instruction) {
    return ir_is_real_call(instruction) ||
           g_str_has_prefix(ir_intrinsic_name(instruction), "llvm.mem");
}

static bool is_trap(LLVMValueRef instruction) {
    return g_str_has_suffix(ir_intrinsic_name(instruction), "trap") || ir_assembly(instruction);
}

// The condition of a branch or a switch, or NULL.
static LLVMValueRef condition_of(LLVMValueRef end) {
    if (LLVMIsASwitchInst(end))
        return LLVMGetOperand(end, 0);
    return LLVMIsABranchInst(end) && LLVMIsConditional(end) ? LLVMGetCondition(end) : NULL;
}

static bool is_logic(struct helper *helper, LLVMValueRef instruction) {
    LLVMValueRef condition = condition_of(instruction);
    unsigned ways = 0;
    for (unsigned at = 0; condition != NULL && at < LLVMGetNumSuccessors(instruction); at++)
        ways += outline_returns(&helper->outline, LLVMGetSuccessor(instruction, at));
    unsigned origin = ways > 1 ? origin_of(helper->origins, condition) : 0;
    return (origin & ORIGIN_STATE) && !(origin & ORIGIN_OUTSIDE);
}

// An atomic counter, such as an allocator keeps of its bytes.
static bool is_tally(LLVMValueRef instruction) {
    return LLVMIsAAtomicRMWInst(instruction) &&
           LLVMIsAGlobalVariable(shim_underlying_object(accessed_pointer(instruction)));
}

static bool has_shared_argument(LLVMValueRef call) {
    FOR_EACH_ARGUMENT (argument, call)
        if (ir_is_plain_pointer(argument) && !origin_is_local(argument) &&
            !LLVMIsConstant(argument))
            return true;
    return false;
}

static void note_instruction(struct helper *helper, LLVMValueRef instruction) {
    LLVMValueRef pointer = accessed_pointer(instruction);
    unsigned effects = effects_of_call(helper->effects, instruction);
    bool is_access = pointer != NULL && !origin_is_local(pointer) && !is_tally(instruction);
    bool is_bookkeeping = *ir_library_callee_name(instruction) && effects == 0;
    if (is_access || effects != 0 ||
        (is_call(instruction) && !is_bookkeeping && has_shared_argument(instruction)))
        g_ptr_array_add(helper->operations, instruction);
    helper->call_effects |= effects;
    helper->has_logic |= is_logic(helper, instruction);
    if (is_access && LLVMIsAStoreInst(instruction) && !is_atomic_operation(instruction))
        helper->has_stores |=
            origin_of(helper->origins, LLVMGetOperand(instruction, 0)) != ORIGIN_PARAMETER;
}

// Whether an access or a call names no object of its own, and has one that the function was given.
static enum handing handing_of(LLVMValueRef operation) {
    if (!is_call(operation))
        return origin_handing(accessed_pointer(operation));
    enum handing best = HANDED_NOT;
    FOR_EACH_ARGUMENT (argument, operation) {
        if (!ir_is_plain_pointer(argument))
            continue;
        enum handing handing = origin_handing(argument);
        if (handing == HANDED_NOT && origin_spelling(argument) != 0)
            return HANDED_NOT;
        best = MAX(best, handing);
    }
    return best;
}

// It shows no knowledge of the program's own variables and structs. Parsers also touch errno, say.
static bool is_impersonal(LLVMValueRef operation) {
    if (is_call(operation))
        return *ir_library_callee_name(operation) && handing_of(operation) == HANDED_BARE;
    return origin_spelling(accessed_pointer(operation)) == 0;
}

static unsigned traits_of_accessor(const struct helper *helper, LLVMValueRef instruction) {
    const GPtrArray *operations = helper->operations;
    if (!g_ptr_array_find(helper->operations, instruction, NULL))
        return 0;
    if (operations->len == 1)
        return handing_of(instruction) != HANDED_NOT ? ABI_TRAIT_RELAYS : 0;
    for (unsigned at = 0; at < operations->len; at++)
        if (!is_impersonal(operations->pdata[at]))
            return 0;
    bool is_update =
        handing_of(instruction) == HANDED_BARE && !(helper->call_effects & EFFECT_LOCKS);
    return is_update ? ABI_TRAIT_UPDATES : 0;
}

static bool locks_before(struct helper *helper, LLVMValueRef instruction) {
    for (unsigned at = 0; at < helper->operations->len; at++) {
        LLVMValueRef other = helper->operations->pdata[at];
        bool is_alike = ir_callee(other) != NULL && ir_callee(other) == ir_callee(instruction);
        if (other != instruction && outline_follows(&helper->outline, other, instruction) &&
            (is_alike || (effects_of_call(helper->effects, other) & EFFECT_LOCKS)))
            return true;
    }
    return false;
}

// The atomic operations of a loop around `instruction` are its tries at the lock.
static bool may_unlock_after(struct helper *helper, LLVMValueRef instruction) {
    for (unsigned at = 0; at < helper->operations->len; at++) {
        LLVMValueRef other = helper->operations->pdata[at];
        if (other == instruction || !outline_follows(&helper->outline, instruction, other))
            continue;
        bool may_release = is_atomic_operation(other) && !LLVMIsALoadInst(other) &&
                           !outline_follows(&helper->outline, other, instruction);
        if (may_release || effects_of_call(helper->effects, other) != 0)
            return true;
    }
    return false;
}

static bool is_given(struct helper *helper, LLVMValueRef object) {
    return (origin_of(helper->origins, object) & (ORIGIN_PARAMETER | ORIGIN_GLOBAL)) ==
           ORIGIN_PARAMETER;
}

static bool has_given_object(struct helper *helper, LLVMValueRef operation) {
    if (!is_call(operation))
        return is_given(helper, accessed_pointer(operation));
    FOR_EACH_ARGUMENT (argument, operation)
        if (!LLVMIsAConstantInt(argument)) // Such as the number of a system call.
            return is_given(helper, argument);
    return false;
}

// A lock of the program's own making: atomics on a given word, and a loop or a futex.
static bool is_home_made_lock(struct helper *helper) {
    bool waits = helper->call_effects & EFFECT_SLEEPS, has_atomics = false;
    for (unsigned at = 0; at < helper->operations->len; at++) {
        LLVMValueRef operation = helper->operations->pdata[at];
        if (!is_call(operation) && !has_given_object(helper, operation))
            return false;
        has_atomics |= is_atomic_operation(operation);
        waits |= outline_follows(&helper->outline, operation, operation);
    }
    return waits && has_atomics;
}

static unsigned traits_of_wait(struct helper *helper, LLVMValueRef instruction) {
    bool is_plain = !helper->has_logic && !helper->has_stores;
    if (!ir_is_real_call(instruction) || !g_ptr_array_find(helper->operations, instruction, NULL)) {
        bool may_spin = is_atomic_operation(instruction) || LLVMIsABranchInst(instruction) ||
                        ir_may_synchronise(instruction);
        return may_spin && is_plain && is_home_made_lock(helper) ? ABI_TRAIT_WAITS : 0;
    }
    if (locks_before(helper, instruction))
        return 0;
    return (may_unlock_after(helper, instruction) ? 0 : ABI_TRAIT_KEEPS) |
           (is_plain && has_given_object(helper, instruction) ? ABI_TRAIT_WAITS : 0);
}

static bool allocates(struct helper *helper, LLVMValueRef call) {
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(helper->function));
    if (!ir_is_plain_pointer(call) || LLVMGetTypeKind(result) != LLVMPointerTypeKind)
        return false;
    for (unsigned at = 0; at < helper->operations->len; at++) {
        LLVMValueRef other = helper->operations->pdata[at];
        if (LLVMIsAStoreInst(other) && outline_follows(&helper->outline, call, other) &&
            !LLVMIsConstant(accessed_pointer(other)) && origin_spelling(accessed_pointer(other)))
            return false; // It fills in members, so it knows what the block is for.
    }
    FOR_EACH_ARGUMENT (argument, call)
        if (ir_is_integer(argument) && is_given(helper, argument))
            return true;
    return false;
}

// Whether the branch `end` can both lead to `failure` and spare the caller from it.
static bool decides(const struct helper *helper, LLVMValueRef end, LLVMValueRef failure) {
    if (!outline_follows(&helper->outline, end, failure))
        return false;
    for (unsigned at = 0; at < LLVMGetNumSuccessors(end); at++) {
        LLVMBasicBlockRef way = LLVMGetSuccessor(end, at);
        if (!outline_leads_to(&helper->outline, way, failure) &&
            outline_returns(&helper->outline, way))
            return true;
    }
    return false;
}

// As a CHECK helper does: it has no work of its own, and no idea what the right values are.
static bool obeys(struct helper *helper, LLVMValueRef failure) {
    unsigned origin = 0;
    bool is_sure = !outline_returns(&helper->outline, LLVMGetInstructionParent(failure));
    if (!is_sure) {
        FOR_EACH_ARGUMENT (argument, failure)
            origin |= origin_of(helper->origins, argument);
    }
    FOR_EACH_BLOCK (block, LLVMGetFirstBasicBlock(helper->function)) {
        LLVMValueRef end = LLVMGetBasicBlockTerminator(block), condition = condition_of(end);
        if (condition != NULL && decides(helper, end, failure))
            origin |= origin_of(helper->origins, condition) |
                      (LLVMIsASwitchInst(end) ? ORIGIN_EXPECTATION : 0);
    }
    for (unsigned at = 0; at < helper->operations->len; at++) {
        LLVMValueRef other = helper->operations->pdata[at];
        if (other != failure && !LLVMIsALoadInst(other) &&
            (!is_call(other) || effects_of_call(helper->effects, other) != 0) &&
            (is_sure || outline_follows(&helper->outline, failure, other)))
            return false;
    }
    return (origin & ~(unsigned)ORIGIN_PARAMETER) == 0;
}

unsigned helper_traits(struct helper *helper, LLVMValueRef instruction) {
    unsigned traits = traits_of_accessor(helper, instruction) | traits_of_wait(helper, instruction);
    if (ir_is_real_call(instruction) && allocates(helper, instruction))
        traits |= ABI_TRAIT_ALLOCATES;
    if ((ir_is_real_call(instruction) || is_trap(instruction)) && obeys(helper, instruction))
        traits |= ABI_TRAIT_OBEYS;
    return traits;
}

bool helper_gives_up(const struct helper *helper) {
    static const char *const orderly[] = {
        "exit",        "_exit",         "_Exit",    "quick_exit", "pthread_exit",
        "thrd_exit",   "longjmp",       "_longjmp", "siglongjmp", "__longjmp_chk",
        "__cxa_throw", "__cxa_rethrow", NULL};
    if (outline_returns(&helper->outline, helper->outline.blocks[0]))
        return false;
    FOR_EACH_BLOCK (block, LLVMGetFirstBasicBlock(helper->function))
        FOR_EACH_INSTRUCTION (instruction, block)
            if (ir_name_matches(ir_library_callee_name(instruction), orderly) ||
                (ir_is_real_call(instruction) &&
                 outline_follows(&helper->outline, instruction, instruction)))
                return false;
    return true;
}

bool helper_study(struct helper *helper, LLVMValueRef function, GHashTable *effects) {
    *helper = (struct helper){.function = function,
                              .origins = g_hash_table_new(NULL, NULL),
                              .effects = effects,
                              .operations = g_ptr_array_new()};
    if (!outline_make(&helper->outline, function))
        return false;
    FOR_EACH_BLOCK (block, LLVMGetFirstBasicBlock(function))
        if (outline_returns(&helper->outline, block))
            FOR_EACH_INSTRUCTION (instruction, block)
                note_instruction(helper, instruction);
    return true;
}

void helper_clear(struct helper *helper) {
    g_hash_table_unref(helper->origins);
    g_ptr_array_unref(helper->operations);
}
