// pass/plugin/atomics.c: hooks for atomic instructions, fences, and the calls that stand for them.
#include "pass/plugin/body.h"

#include "pass/plugin/sharing.h"

#include <stdlib.h>
#include <string.h>

struct atomic {
    struct site_action action;
    LLVMValueRef address, size;
};

static uint8_t order_of_instruction(LLVMAtomicOrdering ordering) {
    switch (ordering) {
    case LLVMAtomicOrderingAcquire:
        return ABI_ACQUIRE;
    case LLVMAtomicOrderingRelease:
        return ABI_RELEASE;
    case LLVMAtomicOrderingAcquireRelease:
        return ABI_ACQUIRE | ABI_RELEASE;
    case LLVMAtomicOrderingSequentiallyConsistent:
        return ABI_ORDERS;
    default:
        return ABI_RELAXED;
    }
}

static uint8_t order_of_argument(LLVMValueRef order) {
    static const uint8_t orders[] = {
        [__ATOMIC_RELAXED] = ABI_RELAXED,
        [__ATOMIC_CONSUME] = ABI_ACQUIRE,
        [__ATOMIC_ACQUIRE] = ABI_ACQUIRE,
        [__ATOMIC_RELEASE] = ABI_RELEASE,
        [__ATOMIC_ACQ_REL] = ABI_ACQUIRE | ABI_RELEASE,
    };
    uint64_t value = LLVMIsAConstantInt(order) ? LLVMConstIntGetZExtValue(order) : UINT64_MAX;
    return value < G_N_ELEMENTS(orders) ? orders[value] : ABI_ORDERS;
}

static uint8_t flags_of_update(LLVMValueRef update) {
    if (LLVMGetFirstUse(update) == NULL)
        return 0;
    switch (LLVMGetAtomicRMWBinOp(update)) {
    case LLVMAtomicRMWBinOpXchg:
        return ABI_SITE_SWAPS;
    case LLVMAtomicRMWBinOpOr:
        return ABI_SITE_SETS_BITS;
    case LLVMAtomicRMWBinOpAdd:
        return ABI_SITE_ADDS;
    default:
        return 0;
    }
}

static struct atomic describe_instruction(const struct emitter *emitter, LLVMValueRef instruction) {
    struct atomic atomic = {
        .action = {ABI_SITE_ATOMIC_UPDATE,
                   .order = order_of_instruction(shim_ordering(instruction))},
        .address = LLVMGetOperand(instruction, 0),
    };
    LLVMValueRef value = instruction;
    if (LLVMIsALoadInst(instruction)) {
        atomic.action.kind = ABI_SITE_ATOMIC_LOAD;
    } else if (LLVMIsAStoreInst(instruction)) {
        atomic.action.kind = ABI_SITE_ATOMIC_STORE;
        atomic.address = LLVMGetOperand(instruction, 1);
        value = LLVMGetOperand(instruction, 0);
    } else if (LLVMIsAAtomicCmpXchgInst(instruction)) {
        atomic.action.kind = ABI_SITE_ATOMIC_COMPARE;
        atomic.action.failure_order =
            order_of_instruction(LLVMGetCmpXchgFailureOrdering(instruction)) |
            (LLVMGetWeak(instruction) ? ABI_MAY_FAIL : 0);
        value = LLVMGetOperand(instruction, 1);
    } else if (ir_is_integer(value)) {
        atomic.action.flags = flags_of_update(instruction);
    }
    atomic.size = emit_i64(emitter, LLVMStoreSizeOfType(emitter->layout, LLVMTypeOf(value)));
    return atomic;
}

#define SANITIZER_PREFIX "__tsan_atomic"

// libatomic has __atomic_OP_N(address, ..., order) and __atomic_OP(size, address, ..., order), and
// ThreadSanitizer has __tsan_atomicBITS_OP(address, ..., order).
static unsigned long size_in_name(const char *name) {
    if (g_str_has_prefix(name, SANITIZER_PREFIX))
        return strtoul(name + strlen(SANITIZER_PREFIX), NULL, 10) / CHAR_BIT;
    return strtoul(strrchr(name, '_') + 1, NULL, 10);
}

bool atomics_is_library_call(LLVMValueRef instruction) {
    static const char *const families[] = {"__atomic_*", SANITIZER_PREFIX "*", NULL};
    static const char *const generic[] = {"__atomic_load", "__atomic_store", "__atomic_exchange",
                                          "__atomic_compare_exchange", NULL};
    const char *name = ir_library_callee_name(instruction);
    if (!ir_name_matches(name, families) || shim_is_must_tail(instruction) ||
        LLVMGetNumArgOperands(instruction) < 2)
        return false;
    if (ir_name_matches(name, generic))
        return ir_is_integer(LLVMGetOperand(instruction, 0));
    return size_in_name(name) != 0;
}

static struct atomic describe_call(const struct emitter *emitter, LLVMValueRef call) {
    const char *name = ir_library_callee_name(call);
    unsigned long size = size_in_name(name);
    unsigned last = LLVMGetNumArgOperands(call) - 1;
    struct atomic atomic = {
        .action = {ABI_SITE_ATOMIC_UPDATE, .order = order_of_argument(LLVMGetOperand(call, last))},
        .address = LLVMGetOperand(call, size != 0 ? 0 : 1),
        .size = size != 0 ? emit_i64(emitter, size) : LLVMGetOperand(call, 0),
    };
    if (strstr(name, "_load") != NULL) {
        atomic.action.kind = ABI_SITE_ATOMIC_LOAD;
    } else if (strstr(name, "_store") != NULL) {
        atomic.action.kind = ABI_SITE_ATOMIC_STORE;
    } else if (strstr(name, "_compare_exchange") != NULL && ir_is_integer(call)) {
        atomic.action.kind = ABI_SITE_ATOMIC_COMPARE;
        atomic.action.failure_order = atomic.action.order;
        atomic.action.order = order_of_argument(LLVMGetOperand(call, last - 1));
    }
    return atomic;
}

// Nonzero if a compare-and-swap swapped.
static LLVMValueRef emit_swapped(struct emitter *emitter, LLVMValueRef compare) {
    if (LLVMIsAAtomicCmpXchgInst(compare))
        return LLVMBuildExtractValue(emitter->builder, compare, 1, "");
    LLVMValueRef expected = LLVMGetOperand(compare, 1);
    bool gives_old_value = LLVMTypeOf(expected) == LLVMTypeOf(compare);
    return gives_old_value ? LLVMBuildICmp(emitter->builder, LLVMIntEQ, compare, expected, "")
                           : compare;
}

static void emit_atomic(struct emitter *emitter, LLVMValueRef instruction, struct atomic atomic) {
    if (!ir_is_plain_pointer(atomic.address))
        return;
    uint32_t site = sites_add(&emitter->sites, instruction, atomic.action);
    emit_at(emitter, instruction, instruction);
    LLVMValueRef size = emit_as_size(emitter, atomic.size);
    EMIT_HOOK(emitter, "__conzz_atomic", atomic.address, emit_position(emitter, site), size);
    if (atomic.action.kind != ABI_SITE_ATOMIC_COMPARE)
        return;

    emit_at(emitter, ir_after(instruction), instruction);
    LLVMValueRef swapped = LLVMBuildIntCast2(emitter->builder, emit_swapped(emitter, instruction),
                                             emitter->i32, false, "");
    EMIT_HOOK(emitter, "__conzz_compared", atomic.address, emit_position(emitter, site), size,
              swapped);
}

static LLVMValueRef emit_expected(struct emitter *emitter, LLVMValueRef instruction) {
    if (!LLVMIsAAtomicCmpXchgInst(instruction))
        return emit_i64(emitter, 0);
    LLVMValueRef expected = LLVMGetOperand(instruction, 1);
    return ir_is_integer(expected)
               ? LLVMBuildZExtOrBitCast(emitter->builder, expected, emitter->i64, "")
               : LLVMBuildPtrToInt(emitter->builder, expected, emitter->i64, "");
}

// The program is told what the hook says, so that a weak one can fail.
static void emit_outcome(struct emitter *emitter, LLVMValueRef compare, struct atomic atomic,
                         uint32_t site) {
    LLVMBuilderRef builder = emitter->builder;
    emit_at(emitter, ir_after(compare), compare);
    LLVMValueRef own = emit_swapped(emitter, compare);
    LLVMValueRef said =
        emit_call(emitter, emitter->i32, "__conzz_compared_at",
                  (LLVMValueRef[]){atomic.address, emit_position(emitter, site), atomic.size,
                                   LLVMBuildZExt(builder, own, emitter->i32, ""), NULL});
    if (!LLVMGetWeak(compare))
        return;
    LLVMValueRef swapped = LLVMBuildTrunc(builder, said, LLVMTypeOf(own), "");
    LLVMValueRef result = LLVMBuildInsertValue(builder, compare, swapped, 1, "");
    LLVMReplaceAllUsesWith(compare, result);
    LLVMSetOperand(own, 0, compare);
    LLVMSetOperand(result, 0, compare);
}

static void emit_instruction(struct emitter *emitter, LLVMValueRef instruction,
                             struct atomic atomic) {
    if (!ir_is_plain_pointer(atomic.address) ||
        LLVMConstIntGetZExtValue(atomic.size) > sizeof(uint64_t)) {
        emit_atomic(emitter, instruction, atomic);
        return;
    }
    uint32_t site = sites_add(&emitter->sites, instruction, atomic.action);
    emit_at(emitter, instruction, instruction);
    LLVMValueRef place =
        emit_call(emitter, emitter->pointer, "__conzz_atomic_at",
                  (LLVMValueRef[]){atomic.address, emit_position(emitter, site), atomic.size,
                                   emit_expected(emitter, instruction), NULL});
    LLVMSetOperand(instruction, LLVMIsAStoreInst(instruction) != NULL,
                   LLVMBuildPointerCast(emitter->builder, place, LLVMTypeOf(atomic.address), ""));
    if (atomic.action.kind == ABI_SITE_ATOMIC_COMPARE)
        emit_outcome(emitter, instruction, atomic, site);
}

static void emit_fence(struct emitter *emitter, LLVMValueRef fence, uint8_t order) {
    struct site_action action = {ABI_SITE_FENCE, .order = order};
    uint32_t site = sites_add(&emitter->sites, fence, action);
    emit_at(emitter, fence, fence);
    EMIT_HOOK(emitter, "__conzz_fence", emit_position(emitter, site));
}

static bool is_bookkeeping(LLVMValueRef address) {
    LLVMValueRef object = shim_underlying_object(address);
    return LLVMIsAGlobalVariable(object) && !sharing_is_program_variable(object);
}

void atomics_emit(struct body *body) {
    struct emitter *emitter = body->emitter;
    for (unsigned at = 0; at < body->instructions->len; at++) {
        LLVMValueRef instruction = body->instructions->pdata[at];
        if (atomics_is_library_call(instruction)) {
            emit_atomic(emitter, instruction, describe_call(emitter, instruction));
        } else if (LLVMIsAFenceInst(instruction)) {
            if (!shim_is_signal_fence(instruction))
                emit_fence(emitter, instruction, order_of_instruction(shim_ordering(instruction)));
        } else if (!strcmp(ir_library_callee_name(instruction), SANITIZER_PREFIX "_thread_fence")) {
            emit_fence(emitter, instruction, order_of_argument(LLVMGetOperand(instruction, 0)));
        } else if (shim_ordering(instruction) != LLVMAtomicOrderingNotAtomic) {
            struct atomic atomic = describe_instruction(emitter, instruction);
            if (!is_bookkeeping(atomic.address))
                emit_instruction(emitter, instruction, atomic);
        }
    }
}
