// pass/plugin/comparisons.c: in the full body, tells the runtime what is compared, if it asks.
#include "pass/plugin/body.h"

enum { MOST_CASES = 256 };

struct comparer {
    const char *name;
    bool is_text, has_limit;
};

static const struct comparer *comparer_of(LLVMValueRef call) {
    static const struct comparer comparers[] = {
        {"memcmp", false, true}, {"bcmp", false, true},       {"strcmp", true, false},
        {"strncmp", true, true}, {"strcasecmp", true, false}, {"strncasecmp", true, true},
        {"strstr", true, false},
    };
    for (size_t at = 0; at < G_N_ELEMENTS(comparers); at++) {
        const struct comparer *comparer = &comparers[at];
        if (g_str_equal(ir_library_callee_name(call), comparer->name) &&
            LLVMGetNumArgOperands(call) == 2U + comparer->has_limit &&
            ir_is_plain_pointer(LLVMGetOperand(call, 0)) &&
            ir_is_plain_pointer(LLVMGetOperand(call, 1)) &&
            (!comparer->has_limit || ir_is_integer(LLVMGetOperand(call, 2))))
            return comparer;
    }
    return NULL;
}

// 0 unless it is a number of whole bytes that fits a hook.
static unsigned size_of(LLVMValueRef value) {
    unsigned bits = ir_is_integer(value) ? LLVMGetIntTypeWidth(LLVMTypeOf(value)) : 0;
    return bits % 8 == 0 && bits <= 64 ? bits / 8 : 0;
}

// It is a phi to which a constant is added on the way round, or that sum.
static bool is_counter(LLVMValueRef value) {
    bool is_sum = LLVMIsABinaryOperator(value) && LLVMGetInstructionOpcode(value) == LLVMAdd &&
                  LLVMIsAConstantInt(LLVMGetOperand(value, 1));
    LLVMValueRef phi = LLVMIsAPHINode(is_sum ? LLVMGetOperand(value, 0) : value);
    for (unsigned at = 0; phi != NULL && at < LLVMCountIncoming(phi); at++) {
        LLVMValueRef next = LLVMIsABinaryOperator(LLVMGetIncomingValue(phi, at));
        if (next != NULL && LLVMGetOperand(next, 0) == phi &&
            LLVMIsAConstantInt(LLVMGetOperand(next, 1)))
            return true;
    }
    return false;
}

// Most tests are of a flag, a status or the end of a loop, and chance passes those.
static bool may_test_input(LLVMValueRef operand) {
    if (!LLVMIsAConstantInt(operand))
        return !is_counter(operand);
    long long value = LLVMConstIntGetSExtValue(operand);
    return value < -1 || value > 1;
}

static bool is_worth_listing(LLVMValueRef instruction) {
    if (LLVMIsASwitchInst(instruction))
        return size_of(LLVMGetOperand(instruction, 0)) && LLVMGetNumSuccessors(instruction) > 1;
    if (!LLVMIsAICmpInst(instruction))
        return comparer_of(instruction) != NULL;
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(instruction);
    return (predicate == LLVMIntEQ || predicate == LLVMIntNE) &&
           size_of(LLVMGetOperand(instruction, 0)) &&
           may_test_input(LLVMGetOperand(instruction, 0)) &&
           may_test_input(LLVMGetOperand(instruction, 1));
}

void comparisons_plan(struct body *body) {
    for (unsigned at = 0; at < body->instructions->len; at++)
        if (is_worth_listing(body->instructions->pdata[at]))
            g_ptr_array_add(body->comparisons, body->instructions->pdata[at]);
}

static void emit_switch(struct emitter *emitter, LLVMValueRef instruction) {
    LLVMValueRef cases[MOST_CASES], value = LLVMGetOperand(instruction, 0);
    unsigned count = MIN(LLVMGetNumSuccessors(instruction) - 1, (unsigned)MOST_CASES);
    for (unsigned at = 0; at < count; at++)
        cases[at] = emit_i64(emitter, shim_case_value(instruction, at));
    LLVMValueRef values = LLVMConstArray(emitter->i64, cases, count);
    LLVMValueRef table = emit_private(emitter, "__conzz_cases", LLVMTypeOf(values));
    LLVMSetInitializer(table, values);
    LLVMSetGlobalConstant(table, true);
    EMIT_HOOK(emitter, "__conzz_compare_cases", emit_as_size(emitter, value), table,
              emit_i32(emitter, count), emit_i32(emitter, size_of(value)));
}

static void emit_hook(struct emitter *emitter, LLVMValueRef instruction) {
    const struct comparer *comparer = comparer_of(instruction);
    LLVMValueRef left = LLVMGetOperand(instruction, 0);
    if (LLVMIsASwitchInst(instruction))
        emit_switch(emitter, instruction);
    else if (comparer == NULL)
        EMIT_HOOK(emitter, "__conzz_compare", emit_as_size(emitter, left),
                  emit_as_size(emitter, LLVMGetOperand(instruction, 1)),
                  emit_i32(emitter, size_of(left)));
    else
        EMIT_HOOK(emitter, "__conzz_compare_bytes", left, LLVMGetOperand(instruction, 1),
                  comparer->has_limit ? emit_as_size(emitter, LLVMGetOperand(instruction, 2))
                                      : emit_i64(emitter, SIZE_MAX),
                  emit_i32(emitter, comparer->is_text));
}

void comparisons_emit(struct body *body) {
    struct emitter *emitter = body->emitter;
    for (unsigned at = 0; at < body->comparisons->len; at++) {
        LLVMValueRef instruction = body->comparisons->pdata[at];
        emit_at(emitter, instruction, instruction);
        LLVMValueRef is_asked = emit_load(emitter, emitter->i32, emitter->thread,
                                          offsetof(struct abi_thread, lists_comparisons));
        is_asked = LLVMBuildIsNotNull(emitter->builder, is_asked, "");
        emit_at(emitter, shim_rarely_if(is_asked, instruction), instruction);
        emit_hook(emitter, instruction);
    }
}
